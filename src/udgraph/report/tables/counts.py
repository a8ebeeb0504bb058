"""The counts of a search by its keys, each with its share and its rate per million words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from textwrap import shorten

from udgraph.files import open_output
from udgraph.outputs import Destination, Format, unless_empty
from udgraph.report.tables.rows import Cell, field_column, json_line, write_rows
from udgraph.report.tables.table import Table, percent
from udgraph.searching.query import Query
from udgraph.searching.request import FILE, TREEBANK
from udgraph.searching.search import MatchCounts

OTHER = "(other)"
"""The column for the rarer values of a cross table's second key."""

_COLUMNS = {"matches": int, "share": float, "per_million_words": float}
_MOST_COLUMNS = 8
_LONGEST_REQUEST = 100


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


def groups_of(query: Query, counts: MatchCounts, depth: int | None = None) -> list[Group]:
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


def cross_table(query: Query, counts: MatchCounts) -> tuple[list[Group], list[str]]:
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


def write_counts(query: Query, counts: MatchCounts, out: Destination) -> None:
    """A table to read as text, and in any other format a row for each group."""
    groups = list(unless_empty(groups_of(query, counts), out.path))
    columns = {field_column(name, _COLUMNS): str for name in query.keys} | _COLUMNS
    rows: list[list[Cell]] = [
        [*g.key, g.matches, round(g.matches / (counts.matches or 1), 6), round(g.rate, 2)]
        for g in groups
    ]
    if out.format not in (Format.TEXT, Format.JSON):
        write_rows(rows, columns, out)
        return
    with open_output(out.path) as stream:
        if out.format is Format.TEXT:
            stream.write(counts_table(query, counts).to_text())
        else:
            stream.writelines(json_line(dict(zip(columns, row, strict=True))) for row in rows)


def counts_table(query: Query, counts: MatchCounts) -> Table:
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
    title = f"Matches of {shorten(query.text, _LONGEST_REQUEST, placeholder=' …')}"
    header = [*names, *columns, "Matches", "Share %", "Per million words"]
    return Table(title, header, rows, note, text_columns=len(names), totals=1)


def count_cells(group: Group, counts: MatchCounts) -> list[str]:
    share = group.matches / counts.matches if counts.matches else None
    return [str(group.matches), percent(share), f"{group.rate:.1f}"]


def _with_share(count: int, total: int) -> str:
    return f"{count} {f'({count / total:.1%})' if total else '':>8}"


def summary(counts: MatchCounts) -> str:
    words = counts.words.total()
    matches = f"{counts.matches:,} match{'es' * (counts.matches != 1)}"
    sentences = f"{counts.sentences:,} sentence{'s' * (counts.sentences != 1)}"
    rate = Group((), counts.matches, words, Counter()).rate
    return f"{matches} in {sentences}: {rate:,.1f} per million words, of {words:,} searched."
