from typing import Annotated

from typer import Argument, BadParameter, Option

from udgraph.cli.console import put, put_json, say, when_invalid
from udgraph.cli.options import ExactRelations, Json, SameSegmentation, Seed, SkipInvalid
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, prepare_file


def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD")],
    systems: Annotated[list[str], Argument(metavar="SYSTEM...")],
    as_json: Json = False,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Write a page that shows the sentences.")
    ] = None,
    details: Annotated[
        bool, Option("--details", help="Print LAS by relation, arc length, length and depth too.")
    ] = False,
    exact_relations: ExactRelations = False,
    same_segmentation: SameSegmentation = False,
    strict_chains: Annotated[
        bool, Option("--strict-chains", help="A chain must also run through the same words.")
    ] = False,
    every_clause: Annotated[
        bool, Option("--every-clause", help="Chains start at every clause, not only the root.")
    ] = False,
    like_udeval: Annotated[
        bool, Option("--like-udeval", help="ELAS and EULAS as udeval gives them: no empty nodes.")
    ] = False,
    resamples: Annotated[
        int, Option(min=10, max=100_000, metavar="N", help="For comparing systems.")
    ] = 1000,
    seed: Seed = 1,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Score systems against a gold file, and compare them."""
    from udgraph.evaluation.chains import ChainOptions
    from udgraph.evaluation.comparison import Settings, compare
    from udgraph.report import score_tables

    if [*[gold] * len(systems), *systems].count(STANDARD_STREAM) > 1:
        raise BadParameter("standard input can be read only once. Give a file in its place.")
    chains = ChainOptions(exact_relations, same_segmentation, strict_chains, every_clause)
    settings = Settings(chains, like_udeval, resamples, seed)
    on_invalid = when_invalid(skip_invalid)
    if report:
        from udgraph.report.explorer import Exhibits, report_page

        prepare_file(report, Format.HTML)
        exhibits = [Exhibits(len(systems)) for _ in systems]
        comparison = compare(gold, systems, settings, on_invalid, [e.add for e in exhibits])
        put(report_page(comparison, exhibits), report)
    else:
        comparison = compare(gold, systems, settings, on_invalid)
    for system in comparison.systems:
        for note in system.scores.notes:
            say(f"{system.path}: {note}")
    if as_json:
        put_json(comparison.to_json())
    else:
        put(score_tables.comparison_text(comparison, details))
