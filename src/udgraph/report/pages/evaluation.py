"""The report of `evaluate`: one HTML file that leads from each number to its sentences.

One system's sentences, drawings and errors, packed for the report's script.
"""

import base64
import gzip
import json
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from functools import cache
from typing import Any

from udgraph.conllu import Sentence
from udgraph.conllu.sentence import has_space_after
from udgraph.errors import visible
from udgraph.evaluation.align import Stretch
from udgraph.evaluation.cases import Case, find_cases
from udgraph.evaluation.comparison import Comparison, Settings, System
from udgraph.evaluation.folders import FolderComparison
from udgraph.evaluation.scorer import Findings
from udgraph.report.draw.diagram import MOST_NODES, shown
from udgraph.report.draw.differences import Differences
from udgraph.report.draw.svg import inline_svg
from udgraph.report.pages.page import render_page
from udgraph.report.tables import rankings as ranking_tables
from udgraph.report.tables.scores import breakdown_tables, changes_table, summary_tables
from udgraph.report.tables.table import Table, chain_label

CHUNK = 25
"""Drawings are packed in chunks, which the page unpacks only to show one."""
FLAWLESS_WORDS = 6000
"""How many words of sentences with no error are drawn, for all systems together."""

ANY_ERROR = "any"
_NO_GRAPH = "no-graph"


class Exhibits:
    """Every sentence with an error is drawn, so the page grows with the errors."""

    def __init__(self, settings: Settings, systems: int) -> None:
        self._settings, self._room = settings, FLAWLESS_WORDS // systems
        self.texts: list[list[str]] = []
        self.sentence_counts: Counter[str] = Counter()
        """How many sentences are listed under each key."""
        self._key_sets: dict[tuple[str, ...], int] = {}
        self._cases: list[list[tuple[int, int]]] = []
        self._chunks: list[str] = []
        self._drawings: list[tuple[str, list[list[Any]]]] = []

    def add(self, stretch: Stretch, findings: Findings) -> None:
        gold = stretch.gold
        by_sentence: list[list[Case]] = [[] for _ in gold.sentences]
        for case in find_cases(
            stretch, findings, self._settings.chains, self._settings.like_udeval
        ):
            by_sentence[bisect_left(gold.offsets, case.place) - 1].append(case)
        with_graph = {dependent for _, dependent, _ in findings.edges.gold}
        differences = cache(lambda: Differences(stretch, findings))
        for index, (sentence, cases) in enumerate(zip(gold.sentences, by_sentence, strict=True)):
            offset, size = gold.offsets[index], len(sentence.words)
            cases.sort(key=lambda case: case.place)
            keyed = [(c.place - offset, [*c.keys, *[ANY_ERROR] * c.is_error]) for c in cases]
            if not with_graph.issuperset(range(offset + 1, offset + size + 1)):
                keyed.append((0, [_NO_GRAPH]))
            self._index(sentence, keyed)
            is_flawless = not any(case.is_error for case in cases)
            self._room -= size * is_flawless
            is_drawn = size <= MOST_NODES and (not is_flawless or self._room >= 0)
            picture = inline_svg(differences().diagram(index, cases)) if is_drawn else ""
            self._drawings.append((picture, _notes(stretch, cases)))
            if len(self._drawings) == CHUNK:
                self._pack_drawings()

    def to_json(self) -> dict[str, Any]:
        self._pack_drawings()
        index = pack({"keySets": list(self._key_sets), "cases": self._cases})
        return {"index": index, "chunks": self._chunks}

    def _index(self, sentence: Sentence, keyed: list[tuple[int, list[str]]]) -> None:
        self.texts.append(_searchable(sentence))
        self.sentence_counts.update({key for _, keys in keyed for key in keys})
        sets = self._key_sets
        self._cases.append(
            [(word, sets.setdefault(tuple(keys), len(sets))) for word, keys in keyed]
        )

    def _pack_drawings(self) -> None:
        if self._drawings:
            self._chunks.append(pack(self._drawings))
            self._drawings = []


def pack(content: Any) -> str:
    text = json.dumps(content, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _searchable(sentence: Sentence) -> list[str]:
    """Its name, its tokens and, if they differ, its words. A tab parts tokens that touch."""
    tokens = (visible(t.form) + (" " if has_space_after(t) else "\t") for t, _ in sentence.tokens())
    texts = [visible(sentence.sent_id or f"line {sentence.line}"), "".join(tokens)[:-1]]
    if sentence.multiword_tokens:
        texts.append(" ".join(visible(word.form) for word in sentence.words))
    return texts


def _notes(stretch: Stretch, cases: list[Case]) -> list[list[Any]]:
    """What the drawing has no room for: a case's number, its word, and what differs there."""
    notes = []
    for number, case in enumerate(cases):
        if case.note:
            name, *values = case.note
            site = case.sites[0]
            form = (stretch.gold if site.is_gold else stretch.system).words[site.place - 1].form
            notes.append([number, shown(form), name, *(visible(value[:200]) for value in values)])
    return notes


def report_page(comparison: Comparison, every_clause: bool) -> str:
    """Of a comparison that `Exhibits` observed."""
    systems, ranking = comparison.systems, comparison.ranking
    data = {
        "texts": pack(_exhibits(systems[0]).texts),
        "systems": [{"name": visible(s.name), **_exhibits(s).to_json()} for s in systems],
        "chunkSize": CHUNK,
        "mostWords": MOST_NODES,
        "chainUnit": "clause" if every_clause else "sentence",
    }
    scores = ranking_tables.scores_in(comparison)
    return render_page(
        "report.html",
        title=f"Scores against {comparison.gold}",
        comparison=comparison,
        overview=ranking_tables.result_table(comparison, ranking_tables.headline(comparison)),
        tests=[ranking_tables.interval_table(ranking), ranking_tables.pair_table(ranking, scores)],
        data=data,
        summaries=[_with_counts(summary_tables(s.scores), s) for s in systems],
        breakdowns=[_with_counts(breakdown_tables(s.scores), s) for s in systems],
        changes=[changes_table(s.scores.pairing) for s in systems],
        chain_label=chain_label,
    )


def overview_page(result: FolderComparison) -> str:
    """For many treebanks: their scores, without the sentences."""
    scores, ranking = ranking_tables.scores_in(result), result.average.ranking
    tables = {"treebanks": ranking_tables.result_table(result, scores)}
    if ranking.pairs:
        tables["intervals"] = ranking_tables.interval_table(ranking, "The average")
        tables["pairs"] = ranking_tables.pair_table(ranking, scores, "The average")
    return render_page(
        "study.html",
        title=f"Scores against {result.gold}",
        signature=result.signature,
        notes=result.notes(),
        tables=tables,
        figures=[],
        matrices=None,
    )


def _exhibits(system: System) -> Exhibits:
    assert isinstance(system.observer, Exhibits)
    return system.observer


def _with_counts(tables: list[Table], system: System) -> list[Table]:
    """Each row ends in the length of its list."""
    counts = _exhibits(system).sentence_counts
    return [
        replace(
            table,
            header=[*(cell.replace("Precision", "Prec.") for cell in table.header), "With errors"],
            rows=[[*r, str(counts[key])] for r, key in zip(table.rows, table.keys, strict=True)],
        )
        for table in tables
    ]
