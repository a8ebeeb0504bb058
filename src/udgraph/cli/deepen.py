from itertools import islice
from typing import Annotated

from typer import Option

from udgraph.cli.console import read_trees, say
from udgraph.cli.options import Files, Output, Profile, Seed, SkipInvalid
from udgraph.errors import UdgraphError
from udgraph.files import STANDARD_STREAM


def deepen(
    depth: Annotated[int, Option(min=1, max=50, metavar="N", help="How many links a chain has.")],
    files: Files = None,
    count: Annotated[int, Option(min=1, metavar="N", help="How many sentences to make.")] = 100,
    seed: Seed = 1,
    profile: Profile = "universal",
    output: Output = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Make deeply embedded sentences from a treebank's clauses.

    A treebank without enhanced graphs is first enhanced with the profile.
    """
    from udgraph.conllu import write
    from udgraph.enhancement.enhancer import with_graphs
    from udgraph.structure import deepening

    sentences = list(with_graphs(read_trees(files, skip_invalid), profile))
    made = list(islice(deepening.deepen(sentences, depth, seed), count))
    if not made:
        raise UdgraphError(f"these clauses cannot be nested {depth} deep. Give a larger treebank.")
    write(made, output)
    if len(made) < count:
        say(f"too few clauses for --count {count}: only {len(made)} distinct sentences were made.")
