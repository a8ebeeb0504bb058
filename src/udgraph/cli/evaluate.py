import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from udgraph.cli.console import list_skipped, put, put_json, say, when_invalid
from udgraph.cli.options import ExactRelations, Jobs, Json, SameSegmentation, Seed, SkipInvalid
from udgraph.errors import InputError, quote
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, format_named, prepare_file

if TYPE_CHECKING:
    from udgraph.evaluation.comparison import Comparison, Settings
    from udgraph.evaluation.folders import FolderComparison

_TABLE_FORMATS = (Format.CSV, Format.TSV, Format.MARKDOWN, Format.TIKZ)


def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD|GOLD_DIR")],
    systems: Annotated[list[str], Argument(metavar="SYSTEM|SYSTEM_DIR...")],
    as_json: Json = False,
    table: Annotated[
        str | None,
        Option(metavar="FILE.csv|.tsv|.md|.tex", help="Write the scores as one table."),
    ] = None,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Write a page; for files, with the sentences.")
    ] = None,
    names: Annotated[
        str | None, Option(metavar="NAME,…", help="One for each system; from the paths by default.")
    ] = None,
    metrics: Annotated[
        str | None, Option(metavar="LAS,…|all", help="The columns of tables that compare.")
    ] = None,
    by_id: Annotated[
        bool, Option("--by-id", help="Pair sentences by sent_id, and list those that differ.")
    ] = False,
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
        int | None,
        Option(min=10, max=100_000, metavar="N", help="For tests; 1000, or more for many systems."),
    ] = None,
    seed: Seed = 1,
    skip_invalid: SkipInvalid = False,
    jobs: Jobs = 1,
) -> None:
    """Score systems against a gold file or a folder of them, and compare them."""
    from udgraph.evaluation.comparison import Settings, enough_resamples
    from udgraph.evaluation.metrics.chains import ChainOptions
    from udgraph.report.tables.comparison import result_text
    from udgraph.report.tables.rankings import headline, scores_in

    _check_inputs(gold, systems)
    paths, wanted = _named(systems, names, gold), _scores_named(metrics)
    _check_outputs(table, report)
    chains = ChainOptions(exact_relations, same_segmentation, strict_chains, every_clause)
    resamples = resamples or enough_resamples(len(systems))
    settings = Settings(chains, like_udeval, resamples, seed, by_id)
    compare = _compare_folders if _is_folder(gold) else _compare_files
    result = compare(gold, paths, settings, skip_invalid, jobs, report)
    if wanted == []:
        wanted = scores_in(result)
    for note in result.notes():
        say(note)
    if table:
        from udgraph.report.tables.paper import table_file

        put(table_file(result, wanted, format_named(table)), table)
    if as_json:
        put_json(result.to_json())
    else:
        scores = wanted or (scores_in if details else headline)(result)
        put(result_text(result, scores, details))
    if result.has_faults:
        raise Exit(1)


def _is_folder(path: str) -> bool:
    return path != STANDARD_STREAM and os.path.isdir(path)


def _check_inputs(gold: str, systems: list[str]) -> None:
    if [*[gold] * len(systems), *systems].count(STANDARD_STREAM) > 1:
        raise BadParameter("standard input can be read only once. Give a file in its place.")
    folders = [path for path in (gold, *systems) if _is_folder(path)]
    for path in (gold, *systems) if folders else ():
        if path not in folders:
            raise InputError(
                f"{path}: this is no folder, but {folders[0]} is. Check the path: "
                "give only files, or a folder for the gold data and one for each system."
            )


def _check_outputs(table: str | None, report: str | None) -> None:
    if table is not None:
        content = format_named(table)
        if content not in _TABLE_FORMATS:
            raise BadParameter("end the name in .csv, .tsv, .md or .tex.", param_hint="--table")
        if report and os.path.realpath(report) == os.path.realpath(table):
            raise BadParameter("this is the report's name too. Give another.", param_hint="--table")
        prepare_file(table, content)
    if report:
        prepare_file(report, Format.HTML)


def _named(systems: list[str], names: str | None, gold: str) -> dict[str, str]:
    from udgraph.evaluation.names import system_names

    if names is None:
        return dict(zip(system_names(systems, gold), systems, strict=True))
    given = [name.strip() for name in names.split(",")]
    if not all(given) or not len(set(given)) == len(given) == len(systems):
        message = f"give a different name for each of the {len(systems)} systems, with commas."
        raise BadParameter(message, param_hint="--names")
    return dict(zip(given, systems, strict=True))


def _scores_named(metrics: str | None) -> list[str] | None:
    """Empty for `all`."""
    from udgraph.evaluation.significance import SCORES

    if metrics is None or metrics.lower() == "all":
        return None if metrics is None else []
    known = {score.lower(): score for score in SCORES}
    given = [name.strip() for name in metrics.split(",")]
    for name in given:
        if name.lower() not in known:
            message = f"{quote(name)} is no metric. Choose from {', '.join(SCORES)}, or write all."
            raise BadParameter(message, param_hint="--metrics")
    return list(dict.fromkeys(known[name.lower()] for name in given))


def _compare_files(
    gold: str,
    paths: dict[str, str],
    settings: "Settings",
    skip: bool,
    jobs: int,
    report: str | None,
) -> "Comparison":
    from udgraph.evaluation.comparison import compare

    if not report:
        return compare(gold, paths, settings, when_invalid(skip), workers=jobs)
    from udgraph.report.pages.evaluation import Exhibits, report_page

    exhibits = [Exhibits(settings, len(paths)) for _ in paths]
    comparison = compare(gold, paths, settings, when_invalid(skip), exhibits, jobs)
    put(report_page(comparison, settings.chains.every_clause), report)
    return comparison


def _compare_folders(
    gold: str,
    paths: dict[str, str],
    settings: "Settings",
    skip: bool,
    jobs: int,
    report: str | None,
) -> "FolderComparison":
    from udgraph.evaluation.folders import compare_folders

    result = compare_folders(gold, paths, settings, skip, jobs)
    for message in result.skipped:
        list_skipped(message)
    if report:
        from udgraph.report.pages.evaluation import overview_page

        put(overview_page(result), report)
    return result
