"""The report of `evaluate`: one HTML file that leads from each number to its sentences."""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

from udgraph.errors import visible
from udgraph.evaluation.alignment import Stretch
from udgraph.evaluation.comparison import Comparison
from udgraph.evaluation.scorer import METRICS, Findings
from udgraph.report.differences import column_differences, stretch_diagram
from udgraph.report.pages import render_page
from udgraph.report.score_tables import breakdown_tables, comparison_table, summary_tables
from udgraph.report.svg import inline_svg
from udgraph.report.tables import chain_label

DRAWING_BYTES = 5_000_000
"""For all systems together. Sentences past it are listed without their drawings."""

_CHUNK = 40
"""Drawings are packed in chunks, which the page unpacks only to show one."""
_MOST_WORDS = 400


class Exhibits:
    """One system's sentences, as the page needs them."""

    def __init__(self, systems: int) -> None:
        self._room = DRAWING_BYTES // systems
        self._texts: list[tuple[str, str, str]] = []
        self._keys: dict[str, list[int]] = {}
        self._chunks: list[str] = []
        self._drawings: list[tuple[str, list[str]]] = []

    def add(self, stretch: Stretch, findings: Findings) -> None:
        sentences, verdicts = stretch.gold.sentences, findings.verdicts
        for key in _keys(findings):
            self._keys.setdefault(key, []).append(len(self._texts))
        name = " ".join(s.sent_id or f"line {s.line}" for s in sentences)
        chains = ", ".join(f"{chain_label(v.gold)} → {chain_label(v.system)}" for v in verdicts)
        self._texts.append((visible(name), visible(" ".join(s.text for s in sentences)), chains))
        if self._room > 0:
            fits = len(stretch.gold.words) <= _MOST_WORDS
            picture = inline_svg(stretch_diagram(stretch)) if fits else ""
            self._drawings.append((picture, column_differences(stretch)))
            if len(self._drawings) == _CHUNK:
                self._pack_drawings()

    def to_json(self) -> dict[str, Any]:
        self._pack_drawings()
        index = _pack({"texts": self._texts, "keys": self._keys})
        return {"index": index, "chunks": self._chunks, "chunkSize": _CHUNK}

    def _pack_drawings(self) -> None:
        if self._drawings:
            self._chunks.append(_pack(self._drawings))
            self._room -= len(self._chunks[-1])
            self._drawings = []


def report_page(comparison: Comparison, exhibits: Sequence[Exhibits]) -> str:
    systems = comparison.systems
    return render_page(
        "report.html",
        title=f"Scores against {comparison.gold}",
        signature=comparison.signature,
        systems=systems,
        comparison=comparison_table(systems) if len(systems) > 1 else None,
        data=[one.to_json() for one in exhibits],
        summary_tables=summary_tables,
        breakdown_tables=breakdown_tables,
        chain_label=chain_label,
    )


def _keys(findings: Findings) -> set[str]:
    """The rows and cells under which a stretch is listed."""
    counts = zip(METRICS, findings.counts, strict=True)
    keys = {f"metric/{name}" for name, triple in counts if len(set(triple)) > 1}
    for table, row, _ in findings.mismatches:
        keys |= {f"{table}/{row}", f"{table}/all"}
    for verdict in findings.verdicts:
        keys.add(f"confusion/{verdict.gold}/{verdict.system}")
        if not verdict.is_right:
            keys |= {f"chain/{verdict.gold}", f"chain/{verdict.system}", "chain/all"}
    return keys


def _pack(content: Any) -> str:
    return base64.b64encode(gzip.compress(json.dumps(content).encode(), 6, mtime=0)).decode()
