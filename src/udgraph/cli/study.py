from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from udgraph.cli.console import read_trees, say
from udgraph.cli.options import ExactRelations, SameSegmentation
from udgraph.errors import UdgraphError
from udgraph.outputs import check_folder, is_among


def study(
    gold: Annotated[Path, Argument(metavar="GOLD_DIR")],
    system: Annotated[Path, Argument(metavar="SYSTEM_DIR")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR")],
    treebanks: Annotated[
        Path | None, Option(metavar="UD_DIR", help="A UD release, for the distribution of chains.")
    ] = None,
    word_order: Annotated[
        Path | None,
        Option(metavar="FILE", help="A treebank and VO or OV a line; measured by default."),
    ] = None,
    exact_relations: ExactRelations = False,
    same_segmentation: SameSegmentation = False,
) -> None:
    """Run the compchain paper's analysis on many treebanks."""
    from udgraph.compchains import by_treebank, count_chains
    from udgraph.conllu.treebanks import find_files
    from udgraph.evaluation.metrics.chains import ChainOptions
    from udgraph.evaluation.scorer import ScoreSettings
    from udgraph.evaluation.study import run_study
    from udgraph.models.manifest import prepare_folder
    from udgraph.report.pages.study import PAGE, STUDY_FILES, write_study

    check_folder(output, STUDY_FILES)
    if word_order and is_among(word_order, [output / "word-order.tsv"]):
        raise UdgraphError(f"{word_order}: the study would replace this. Give -o another folder.")
    files = [str(file) for file in find_files(treebanks)] if treebanks else []
    counts = {file: count_chains(read_trees([file], False), exact_relations) for file in files}
    settings = ScoreSettings(ChainOptions(exact_relations, same_segmentation))
    results = run_study(gold, system, settings, word_order)
    for message in (*results.unpaired, *results.faults):
        say(f"skipped: {message}")
    prepare_folder(output)
    write_study(results, by_treebank(counts), settings.signature(), output)
    say(f"studied {len(results.runs)} treebanks. Open {output / PAGE}")
    if results.faults:
        raise Exit(1)
