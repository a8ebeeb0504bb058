import os
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from udgraph.cli.console import put, put_json, say
from udgraph.cli.options import ExactRelations, Jobs, Json, SameSegmentation, Seed, destination
from udgraph.errors import InputError, quote
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Destination, Format, check_folder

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
        str | None, Option(metavar="FILE.html", help="Write a page of scores and errors.")
    ] = None,
    names: Annotated[
        str | None, Option(metavar="NAME,…", help="One for each system; from the paths by default.")
    ] = None,
    metrics: Annotated[
        str | None, Option(metavar="LAS,…|all", help="The metrics that the tables show.")
    ] = None,
    by_id: Annotated[
        bool, Option("--by-id", help="Score only the sentences with the same sent_id and text.")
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
    skip_invalid: Annotated[
        bool,
        Option(
            "--skip-invalid",
            help="Leave out bad gold sentences; count a system's bad or missing ones as wrong.",
        ),
    ] = False,
    jobs: Jobs = 1,
) -> None:
    """Score systems against a gold file or a folder of them, and compare them."""
    from udgraph.evaluation.compare import compare
    from udgraph.evaluation.metrics.chains import ChainOptions
    from udgraph.evaluation.ranking import enough_resamples
    from udgraph.evaluation.scorer import ScoreSettings
    from udgraph.report.tables.comparison import comparison_text, scores_in

    _check_inputs(gold, systems)
    paths, chosen = _named(systems, names, gold), _scores_named(metrics)
    table_output = _check_outputs(table, report, [gold, *systems])
    chains = ChainOptions(exact_relations, same_segmentation, strict_chains, every_clause)
    resamples = resamples or enough_resamples(len(systems))
    settings = ScoreSettings(chains, like_udeval, by_id, skip_invalid, resamples, seed)
    observe = None
    if report:
        from udgraph.report.pages.evaluation import Exhibits, report_pages

        observe = partial(Exhibits, settings, len(paths))
    comparison = compare(gold, paths, settings, jobs, observe)
    if chosen == []:
        chosen = scores_in(comparison)
    for error in comparison.skipped():
        say(f"skipped {error}")
    for note in comparison.notes():
        say(note)
    if report:
        for path, page in report_pages(comparison, report, chosen):
            Path(path).parent.mkdir(exist_ok=True)
            put(page, path)
    if table_output:
        from udgraph.report.tables.paper import table_file

        put(table_file(comparison, chosen, table_output.format), table_output.path)
    if as_json:
        put_json(comparison.to_json())
    else:
        put(comparison_text(comparison, chosen, details))
    if comparison.faults:
        raise Exit(1)


def _check_inputs(gold: str, systems: list[str]) -> None:
    from udgraph.evaluation.compare import is_folder

    if [*[gold] * len(systems), *systems].count(STANDARD_STREAM) > 1:
        raise BadParameter("standard input can be read only once. Give a file in its place.")
    folders = [path for path in (gold, *systems) if is_folder(path)]
    if folders and (files := [path for path in (gold, *systems) if path not in folders]):
        raise InputError(
            f"{files[0]}: this is no folder, but {folders[0]} is. Check the path: "
            "give only files, or a folder for the gold data and one for each system."
        )


def _check_outputs(table: str | None, report: str | None, inputs: list[str]) -> Destination | None:
    """Refuse either file before any work, and give the table's destination."""
    from udgraph.evaluation.compare import is_folder

    if table and report and os.path.realpath(report) == os.path.realpath(table):
        raise BadParameter("this is the report's name too. Give another.", param_hint="--table")
    if report:
        destination(report, Format.HTML, inputs=inputs)
    if report and is_folder(inputs[0]):
        from udgraph.report.pages.evaluation import treebank_folder

        if report == STANDARD_STREAM or (os.path.exists(report) and not os.path.isfile(report)):
            raise BadParameter("folders get several pages, so name a file.", param_hint="--report")
        check_folder(treebank_folder(report), ["*.html"])
    return None if table is None else destination(table, *_TABLE_FORMATS, inputs=inputs)


def _named(systems: list[str], names: str | None, gold: str) -> dict[str, str]:
    from udgraph.evaluation.compare import system_names

    if names is None:
        return dict(zip(system_names(systems, gold), systems, strict=True))
    given = [name.strip() for name in names.split(",")]
    if not all(given) or not len(set(given)) == len(given) == len(systems):
        message = f"give a different name for each of the {len(systems)} systems, with commas."
        raise BadParameter(message, param_hint="--names")
    return dict(zip(given, systems, strict=True))


def _scores_named(metrics: str | None) -> list[str] | None:
    """Empty for `all`."""
    from udgraph.evaluation.ranking import SCORES

    if metrics is None or metrics.lower() == "all":
        return None if metrics is None else []
    known = {score.lower(): score for score in SCORES}
    given = [name.strip() for name in metrics.split(",")]
    for name in given:
        if name.lower() not in known:
            message = f"{quote(name)} is no metric. Choose from {', '.join(SCORES)}, or write all."
            raise BadParameter(message, param_hint="--metrics")
    return list(dict.fromkeys(known[name.lower()] for name in given))
