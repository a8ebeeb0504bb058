"""The matches of a search, as a concordance, as CoNLL-U and as the rows of a table."""

import os
import shutil
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from rich.cells import cell_len

from udgraph.conllu import EmptyNode, MultiwordToken, Sentence, Word
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.writer import Rendered, render, write_output
from udgraph.errors import expect, visible
from udgraph.files import STANDARD_STREAM, open_output
from udgraph.outputs import Destination, Format, unless_empty
from udgraph.report.tables.rows import Cell, field_column, json_line, write_rows
from udgraph.report.tables.table import pad
from udgraph.searching.query import Match, Query, node_name
from udgraph.searching.search import MatchStream

_PLACE_COLUMNS = {"sent_id": str, "doc_id": str, "file": str, "line": int}
_NODE_COLUMNS = {"id": str, "form": str, "lemma": str, "upos": str, "start": int, "end": int}
_SENTENCE_COLUMNS = {"sentence": str, "page": int, "time": str}
_CONTEXT = 40
"""How many tokens a concordance keeps on each side of the named words."""
_NAME_WIDTH = 20
_HIGHLIGHT, _PLAIN = "\x1b[1;33m", "\x1b[0m"


def renderer(out: Destination) -> Callable[[list[Match]], Any]:
    """What a worker makes of the matches in one sentence, for `write_matches`."""
    if out.format is Format.CONLLU:
        return _as_conllu
    if out.format is not Format.TEXT:
        return _records
    if out.path == STANDARD_STREAM and sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
        return partial(concordance, width=width, colour=not os.environ.get("NO_COLOR"))
    return concordance


def write_matches(results: Iterable[Any], query: Query, out: Destination) -> None:
    if out.format is Format.CONLLU:
        write_output(_in_their_documents(results), out, replace=True)
        return
    results = unless_empty(results, out.path)
    if out.format in (Format.TEXT, Format.JSON):
        with open_output(out.path) as stream:
            is_text = out.format is Format.TEXT
            stream.writelines(results if is_text else map(json_line, chain.from_iterable(results)))
    else:
        pattern = query.request.pattern
        columns, rows = _table(chain.from_iterable(results), pattern.nodes, pattern.edge_names)
        write_rows(rows, columns, out)


def _as_conllu(matches: list[Match]) -> tuple[str | None, Rendered]:
    return matches[0].sentence.doc_id, render(matches[0].sentence)


def _in_their_documents(sentences: Iterable[tuple[str | None, Rendered]]) -> Iterator[Rendered]:
    """A document's first match takes over its `# newdoc`, or it would join the one before."""
    latest = None
    for doc_id, sentence in sentences:
        comments = sentence.comments
        if doc_id != latest and not any(c[1:].lstrip().startswith("newdoc") for c in comments):
            opening = f"# newdoc id = {doc_id}" if doc_id else "# newdoc"
            sentence = sentence._replace(comments=[opening, *comments])
        latest = doc_id
        yield sentence


class MarkedToken(NamedTuple):
    """A token of a sentence, with the names that the match gives it."""

    text: str
    names: str
    space: str


def marked_tokens(
    match: Match, tokens: Sequence[tuple[Word | MultiwordToken, list[Word]]]
) -> list[MarkedToken]:
    """The sentence's `tokens` around the match. A token with a named word shows its words."""
    names: dict[str, list[str]] = defaultdict(list)
    for name, node in match.nodes.items():
        names[node_name(node)].append(name)
    elided: dict[int, list[MarkedToken]] = defaultdict(list)
    for empty in match.sentence.empty_nodes:
        if given := names.get(node_name(empty)):
            elided[empty.id[0]].append(MarkedToken(f"({empty.form})", ",".join(given), " "))
    ids = [int(name.partition(".")[0]) for name in names if name != "0"] or [0]
    first, last = (bisect_left(tokens, n, key=lambda t: t[1][-1].id) for n in (min(ids), max(ids)))
    start, stop = max(first - _CONTEXT, 0), last + _CONTEXT + 1
    found = elided[0]
    for token, words in tokens[start:stop]:
        space = " " * has_space_after(token)
        if any(str(word.id) in names for word in words):
            found += [MarkedToken(w.form, ",".join(names.get(str(w.id), ())), " ") for w in words]
            found[-1] = found[-1]._replace(space=space)
        else:
            found.append(MarkedToken(token.form, "", space))
        found += [part for word in words for part in elided.get(word.id, ())]
    cut = [MarkedToken("…", "", " ")]
    return cut * (start > 0) + found + cut * (stop < len(tokens))


def sentence_name(sentence: Sentence) -> str:
    return sentence.sent_id or f"{sentence.source}:{sentence.line}"


def concordance(matches: Sequence[Match], width: int = 0, colour: bool = False) -> str:
    """A line for each match in one sentence. A terminal's `width` aligns the first named words."""
    lines, tokens = [], list(matches[0].sentence.tokens())
    for match in matches:
        parts = marked_tokens(match, tokens)
        marked = [index for index, part in enumerate(parts) if part.names]
        start, stop = (marked[0], marked[-1] + 1) if marked else (0, 0)
        left, middle, right = map(_spelled, (parts[:start], parts[start:stop], parts[stop:]))
        name = visible(sentence_name(match.sentence))
        if width:
            room = max(width - _NAME_WIDTH - 1, 30)
            left_room = room // 3 if match.nodes else 0
            name = pad(_cropped(name, _NAME_WIDTH, keep_end=True), _NAME_WIDTH)
            left = pad(_cropped(left, left_room, keep_end=True), left_room, right=True)
            right = _cropped(right.rstrip(), room - left_room - cell_len(middle))
        middle = _spelled(parts[start:stop], colour) if colour else middle
        lines.append(name + (" " if width else "\t") + (left + middle + right).rstrip() + "\n")
    return "".join(lines)


def _spelled(parts: Sequence[MarkedToken], colour: bool = False) -> str:
    on, off = (_HIGHLIGHT, _PLAIN) if colour else ("", "")
    return "".join(
        (f"[{names}:{on}{visible(text)}{off}]" if names else visible(text)) + space
        for text, names, space in parts
    )


def _cropped(text: str, width: int, keep_end: bool = False) -> str:
    if cell_len(text) <= max(width, 0):
        return text
    kept = text[len(text) - width + 1 :] if keep_end and width <= len(text) else text
    while kept and cell_len(kept) >= width:
        kept = kept[1:] if keep_end else kept[: min(len(kept), max(width, 1)) - 1]
    return f"…{kept}" if keep_end else f"{kept}…"


def _table(
    records: Iterable[dict[str, Cell]], nodes: Iterable[str], edges: Iterable[str]
) -> tuple[dict[str, type], Iterator[list[Cell]]]:
    """The columns for a request with these names, and the rows.

    Keys and kept fields follow as the first record has them.
    """
    columns = {
        **_PLACE_COLUMNS,
        **{f"{name}_{part}": kind for name in nodes for part, kind in _NODE_COLUMNS.items()},
        **{f"{name}_label": str for name in edges},
        **_SENTENCE_COLUMNS,
    }
    rest = iter(records)
    first = list(islice(rest, 1))
    columns |= {name: str for record in first for name in record if name not in columns}
    return columns, ([*map(record.get, columns)] for record in chain(first, rest))


def matches_as_table(matches: Iterable[Match]) -> tuple[dict[str, type], Iterator[list[Cell]]]:
    """For what `search` returns, or for a list of matches that is not empty."""
    found = list(matches)
    for match in found:
        expect(match, Match, "each item of source", "a Match, as the first is")
    by_sentence = groupby(found, lambda match: id(match.sentence))
    records = [record for _, group in by_sentence for record in _records(list(group))]
    if isinstance(matches, MatchStream):
        pattern = matches.query.request.pattern
        return _table(records, pattern.nodes, pattern.edge_names)
    nodes = dict.fromkeys(name for match in found for name in match.nodes)
    return _table(records, nodes, dict.fromkeys(n for match in found for n in match.edges))


def _records(matches: Sequence[Match]) -> list[dict[str, Cell]]:
    """The cells of the matches in one sentence, by column."""
    sentence = matches[0].sentence
    ranges, fields = word_ranges(sentence), sentence.fields
    page = sentence.comment("page") or ""
    place: dict[str, Cell] = {
        "sent_id": sentence.sent_id,
        "doc_id": sentence.doc_id,
        "file": sentence.source or None,
        "line": sentence.line or None,
    }
    context: dict[str, Cell] = {
        "sentence": sentence.text,
        "page": int(page) if page.isdecimal() and len(page) < 10 else None,
        "time": sentence.comment("time"),
    }

    def node_cells(node: Word | EmptyNode) -> list[Cell]:
        where = ranges[node.id - 1] if isinstance(node, Word) and node.id else None
        return [node_name(node), node.form, node.lemma, node.upos, *(where or (None, None))]

    records = []
    for match in matches:
        record = place.copy()
        for name, node in match.nodes.items():
            columns = (f"{name}_{part}" for part in _NODE_COLUMNS)
            record.update(zip(columns, node_cells(node), strict=True))
        record.update((f"{name}_label", edge.label) for name, edge in match.edges.items())
        record |= context
        record |= {field_column(name, record): value for name, value in fields.items()}
        record |= {key: value for key, value in match.key.items() if key not in record}
        records.append(record)
    return records
