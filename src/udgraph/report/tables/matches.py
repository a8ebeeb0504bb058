"""The results of a search: a concordance, a row for each match, and the counts of groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import NamedTuple

from rich.cells import cell_len

from udgraph.conllu import EmptyNode, Sentence, Word
from udgraph.conllu.ranges import word_ranges
from udgraph.conllu.sentence import has_space_after
from udgraph.errors import expect, visible
from udgraph.report.tables.rows import Cell, field_column
from udgraph.report.tables.table import Table, pad, percent
from udgraph.searching.query import Match, Query, node_name
from udgraph.searching.request import FILE, TREEBANK
from udgraph.searching.search import Counts, MatchStream

OTHER = "(other)"
"""The column for the rarer values of a cross table's second key."""

_PLACE_COLUMNS = {"sent_id": str, "doc_id": str, "file": str, "line": int}
_NODE_COLUMNS = {"id": str, "form": str, "lemma": str, "upos": str, "start": int, "end": int}
_SENTENCE_COLUMNS = {"sentence": str, "page": int, "time": str}
_COUNT_COLUMNS = {"matches": int, "share": float, "per_million_words": float}
_MOST_COLUMNS = 8
_CONTEXT = 40
"""How many tokens a concordance keeps on each side of the named words."""
_NAME_WIDTH = 20
_LONGEST_TITLE = 80
_HIGHLIGHT, _PLAIN = "\x1b[1;33m", "\x1b[0m"


class Stretch(NamedTuple):
    """A token of a sentence, with the names that the match gives it."""

    text: str
    names: str
    space: str


def stretches(match: Match) -> list[Stretch]:
    """The sentence as it is written, except that a token with a named word shows its words."""
    names: dict[str, list[str]] = defaultdict(list)
    for name, node in match.nodes.items():
        names[node_name(node)].append(name)
    elided: dict[int, list[Stretch]] = defaultdict(list)
    for empty in match.sentence.empty_nodes:
        if given := names.get(node_name(empty)):
            elided[empty.id[0]].append(Stretch(f"({empty.form})", ",".join(given), " "))
    found = elided[0]
    for token, words in match.sentence.tokens():
        space = " " * has_space_after(token)
        if any(str(word.id) in names for word in words):
            found += [Stretch(w.form, ",".join(names.get(str(w.id), ())), " ") for w in words]
            found[-1] = found[-1]._replace(space=space)
        else:
            found.append(Stretch(token.form, "", space))
        found += [stretch for word in words for stretch in elided.get(word.id, ())]
    marked = [index for index, stretch in enumerate(found) if stretch.names] or [0]
    start, stop = max(marked[0] - _CONTEXT, 0), marked[-1] + _CONTEXT + 1
    cut = [Stretch("…", "", " ")]
    return cut * (start > 0) + found[start:stop] + cut * (stop < len(found))


def sentence_name(sentence: Sentence) -> str:
    return sentence.sent_id or f"{sentence.source}:{sentence.line}"


def concordance(matches: Iterable[Match], width: int = 0, colour: bool = False) -> str:
    """A line for each match. With a terminal's `width`, the first named words are aligned."""
    lines = []
    for match in matches:
        parts = stretches(match)
        marked = [index for index, stretch in enumerate(parts) if stretch.names]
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


def _spelled(parts: Sequence[Stretch], colour: bool = False) -> str:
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


def match_table(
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
    records = [record for _, group in by_sentence for record in match_records(list(group))]
    if isinstance(matches, MatchStream):
        pattern = matches.query.request.pattern
        return match_table(records, pattern.nodes, pattern.edge_names)
    nodes = dict.fromkeys(name for match in found for name in match.nodes)
    return match_table(records, nodes, dict.fromkeys(n for match in found for n in match.edges))


def match_records(matches: Sequence[Match]) -> list[dict[str, Cell]]:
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


@dataclass
class Group:
    key: tuple[str, ...]
    matches: int
    words: int
    """Those of the part of the corpus that the key names, or else of the whole."""
    parts: Counter[str]
    """In a cross table, the matches by the second key."""

    @property
    def rate(self) -> float:
        return 1e6 * self.matches / self.words if self.words else 0


def groups_of(query: Query, counts: Counts, depth: int | None = None) -> list[Group]:
    """By the first `depth` keys, the largest first. A file with no match is a group too."""
    names = list(query.keys)[:depth]
    dividing = [index for index, name in enumerate(names) if name in query.sentence_keys]
    words: Counter[tuple[str, ...]] = Counter()
    for subcorpus, size in counts.words.items():
        words[subcorpus[: len(dividing)]] += size
    parts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    if all(query.sentence_keys.get(name) in ((FILE,), (TREEBANK,)) for name in names):
        parts.update((key, Counter()) for key in words)
    for key, count in (counts.groups if query.keys else {(): counts.matches}).items():
        parts[key[: len(names)]][key[-1] if key else ""] += count
    groups = [
        Group(key, found.total(), words[tuple(key[index] for index in dividing)], found)
        for key, found in parts.items()
    ]
    return sorted(groups, key=lambda group: (-group.matches, group.key))


def cross_table(query: Query, counts: Counts) -> tuple[list[Group], list[str]]:
    """The rows for the first of two keys, and the columns for the second."""
    groups = groups_of(query, counts, depth=1)
    totals: Counter[str] = Counter()
    for group in groups:
        totals.update(group.parts)
    columns = sorted(totals, key=lambda value: (-totals[value], value))
    if len(columns) > _MOST_COLUMNS:
        columns = columns[: _MOST_COLUMNS - 1]
        for group in groups:
            group.parts = Counter({value: group.parts[value] for value in columns})
            group.parts[OTHER] = group.matches - group.parts.total()
        columns.append(OTHER)
    return groups, columns


def count_columns(query: Query) -> dict[str, type]:
    return dict.fromkeys(query.keys, str) | _COUNT_COLUMNS


def count_rows(query: Query, counts: Counts) -> Iterator[list[Cell]]:
    for group in groups_of(query, counts):
        share = group.matches / (counts.matches or 1)
        yield [*group.key, group.matches, round(share, 6), round(group.rate, 2)]


def counts_table(query: Query, counts: Counts) -> Table:
    """A row for each group or, with exactly two keys, a cross table."""
    names = list(query.keys)
    columns: list[str] = []
    note = ""
    if len(names) == 2:
        groups, columns = cross_table(query, counts)
        note = f"The columns are the values of {names.pop()}, each with its share of the row."
        note += " A table written with -o has every value." * (OTHER in columns)
    else:
        groups = groups_of(query, counts)
    parts = Counter({value: sum(group.parts[value] for group in groups) for value in columns})
    whole = Group(("All", *[""] * (len(names) - 1)), counts.matches, counts.words.total(), parts)
    rows = [
        [
            *group.key,
            *(_with_share(group.parts[value], group.matches) for value in columns),
            *count_cells(group, counts),
        ]
        for group in (*groups, whole)
    ]
    title = _cropped(f"Matches of {' '.join(query.text.split())}", _LONGEST_TITLE)
    header = [*names, *columns, "Matches", "Share %", "Per million words"]
    return Table(title, header, rows, note, text_columns=len(names), totals=1)


def count_cells(group: Group, counts: Counts) -> list[str]:
    share = group.matches / counts.matches if counts.matches else None
    return [str(group.matches), percent(share), f"{group.rate:.1f}"]


def _with_share(count: int, total: int) -> str:
    return f"{count} {f'({count / total:.1%})' if total else '':>8}"


def summary(counts: Counts) -> str:
    words = counts.words.total()
    matches = f"{counts.matches:,} match{'es' * (counts.matches != 1)}"
    sentences = f"{counts.sentences:,} sentence{'s' * (counts.sentences != 1)}"
    rate = Group((), counts.matches, words, Counter()).rate
    return f"{matches} in {sentences}: {rate:,.1f} per million words, of {words:,} searched."
