import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from udgraph.cli.console import inputs, progress_bar, put, put_json, say, when_invalid
from udgraph.cli.options import Jobs, Json, OutputOption, SkipInvalid, destination
from udgraph.errors import accepted
from udgraph.files import STANDARD_STREAM, display_name, read_lines
from udgraph.outputs import Destination, Format, is_among, unless_empty

if TYPE_CHECKING:
    from udgraph.report.pages.matches import MatchSample
    from udgraph.searching.query import Match


class MatchFormat(StrEnum):
    TEXT = "text"
    CONLLU = "conllu"
    CSV = "csv"
    TSV = "tsv"
    JSON = "jsonl"
    PARQUET = "parquet"
    XLSX = "xlsx"


class GraphChoice(StrEnum):
    TREE = "tree"
    ENHANCED = "enhanced"
    BOTH = "both"


def search(
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="REQUEST [FILE|DIR]...", help="Standard input if no file, or for -."),
    ] = None,
    request_file: Annotated[
        str | None, Option("-f", "--file", metavar="FILE", help="Read the request from a file.")
    ] = None,
    count: Annotated[bool, Option("--count", help="Print only the number of matches.")] = False,
    by: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="Count by V.lemma, e.label, S#V#O, file, { V << S } and so on."),
    ] = None,
    graph: Annotated[
        GraphChoice, Option(help="The edges that a plain label such as nsubj matches.")
    ] = GraphChoice.TREE,
    chosen: Annotated[
        MatchFormat | None, Option("--format", help="By default from -o's extension, or else text.")
    ] = None,
    output: OutputOption = STANDARD_STREAM,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Write a page with the matches drawn.")
    ] = None,
    as_json: Json = False,
    jobs: Jobs = 1,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Find and count a construction, with a request in Grew's language.

    For example: udgraph search 'pattern { V -[nsubj]-> S; V << S }' corpus/ --by V.lemma
    """
    from udgraph.conllu.treebanks import find_files
    from udgraph.report.tables.counts import counts_table, summary, write_counts
    from udgraph.report.tables.matches import renderer, write_matches
    from udgraph.searching.query import Query
    from udgraph.searching.request import GraphMode
    from udgraph.searching.search import Search

    request, files = _request_and_files(arguments or [], request_file)
    source = display_name(request_file) if request_file else "request"
    query = Query(request, GraphMode(graph), by or (), source)
    paths = inputs([str(file) for path in files for file in find_files(path)])
    read = [*paths, *filter(None, [request_file])]
    prints_total = as_json or (count and not by)
    out = _destination(output, chosen, prints_total, bool(by), read)
    examples = None
    if report is not None:
        from udgraph.report.pages.matches import MatchSample, matches_page

        if report == output or is_among(report, [output]):
            raise BadParameter("give --report a file that nothing else is written to.")
        destination(report, Format.HTML, inputs=read)
        examples = MatchSample()

    # What -o or --format asks for is always written. Otherwise one result goes to the screen.
    is_asked_for = chosen is not None or output != STANDARD_STREAM
    writes_counts = bool(by) and out.format is not Format.CONLLU and (is_asked_for or not as_json)
    writes_matches = not writes_counts and (is_asked_for or not (prints_total or report))
    run = Search(query)
    with progress_bar(out.path if writes_matches else os.devnull) as on_words:
        render = renderer(out) if writes_matches else None
        job = partial(_rendered, render, report is not None) if render or report else None
        outcomes = accepted(run.in_files(paths, job, jobs, on_words), when_invalid(skip_invalid))
        results = _keeping_examples(outcomes, examples)
        try:
            if writes_matches:
                write_matches(results, query, out)
            _exhaust(results)
        finally:
            for hint in run.hints():  # They may explain why there was nothing to write.
                say(hint)
    if report is not None and examples:
        _exhaust(unless_empty(run.counts.words, report))  # An empty input replaces no page.
        put(matches_page(query, run.counts, examples, run.hints()), report)
    if writes_counts:
        write_counts(query, run.counts, out)
    if as_json:
        put_json(run.counts.to_json())
    elif prints_total:
        put(f"{run.counts.matches}\n")
    elif by and not writes_counts:
        put(counts_table(query, run.counts).to_text())
    elif not by:
        say(summary(run.counts))


def _request_and_files(arguments: list[str], request_file: str | None) -> tuple[str, list[str]]:
    from udgraph.searching.syntax import MAX_REQUEST_LENGTH

    if request_file is None:
        if not arguments or ("{" not in arguments[0] and os.path.exists(arguments[0])):
            raise BadParameter(
                "put a request such as 'pattern { X [upos=VERB] }' first, or use -f."
            )
        return arguments[0], arguments[1:]
    if request_file == STANDARD_STREAM and STANDARD_STREAM in inputs(arguments):
        raise BadParameter("standard input cannot hold both the request and the corpus.")
    request = ""
    for line in read_lines(request_file, MAX_REQUEST_LENGTH):
        request += line
        if len(request) > MAX_REQUEST_LENGTH:
            break
    if not request.strip():
        raise BadParameter(f"{request_file} is empty. Write a request in it.")
    return request, arguments


def _destination(
    output: str, chosen: MatchFormat | None, prints_total: bool, has_keys: bool, read: list[str]
) -> Destination:
    prints_counts = prints_total or (has_keys and chosen is MatchFormat.CONLLU)
    if chosen and prints_counts and output == STANDARD_STREAM:
        raise BadParameter("the counts are printed, so --format needs a file. Add -o.")
    formats = [Format[choice.name] for choice in ([chosen] if chosen else MatchFormat)]
    return destination(output, *formats, inputs=read)


def _rendered(
    render: Callable[[list["Match"]], Any] | None, for_report: bool, matches: list["Match"]
) -> tuple[Any, list["Match"]]:
    return render and render(matches), matches if for_report else []


def _keeping_examples(
    results: Iterable[tuple[Any, list["Match"]]], examples: "MatchSample | None"
) -> Iterator[Any]:
    for result, matches in results:
        if examples:
            examples.add(matches)
        yield result


def _exhaust(items: Iterable[Any]) -> None:
    deque(items, maxlen=0)
