"""One system's sentences, drawings and errors, packed for the report's script."""

import base64
import gzip
import json
from bisect import bisect_left
from collections import Counter
from functools import cache
from typing import Any

from udgraph.conllu import Sentence
from udgraph.conllu.sentence import has_space_after
from udgraph.errors import visible
from udgraph.evaluation.alignment import Stretch
from udgraph.evaluation.cases import Case, find_cases
from udgraph.evaluation.comparison import Settings
from udgraph.evaluation.scorer import Findings
from udgraph.report.diagram import MOST_NODES, shown
from udgraph.report.differences import Differences
from udgraph.report.svg import inline_svg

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
