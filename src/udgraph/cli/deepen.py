from itertools import islice
from typing import Annotated

from typer import Option

from udgraph.cli.console import inputs, read_trees, say
from udgraph.cli.licences import note_profile
from udgraph.cli.options import Files, OutputOption, ProfileOption, Seed, SkipInvalid, destination
from udgraph.errors import InputError
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format


def deepen(
    depth: Annotated[int, Option(min=1, max=50, metavar="N", help="How many links a chain has.")],
    files: Files = None,
    count: Annotated[int, Option(min=1, metavar="N", help="How many sentences to make.")] = 100,
    seed: Seed = 1,
    profile: ProfileOption = "universal",
    output: OutputOption = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Make deeply embedded sentences from a treebank's clauses.

    A treebank without enhanced graphs is first enhanced with the profile.
    """
    from udgraph.conllu import write
    from udgraph.deepening import nesting
    from udgraph.enhancement.enhancer import with_graphs

    checked = destination(output, Format.CONLLU, inputs=inputs(files))
    note_profile(profile)
    sentences = list(with_graphs(read_trees(files, skip_invalid, with_graphs=True), profile))
    made = list(islice(nesting.deepen(sentences, depth, seed), count))
    if not made:
        raise InputError(f"these clauses cannot be nested {depth} deep. Give a larger treebank.")
    write(made, checked.path)
    if len(made) < count:
        say(f"too few clauses for --count {count}: only {len(made)} distinct sentences were made.")
