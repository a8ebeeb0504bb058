"""The findings of `check`, as a table and as a page on which to review them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from udgraph.checking.corrections import COLUMNS, Change, changed, edges_at_issue, node_at, node_of
from udgraph.checking.decisions import VALUES, Decision
from udgraph.checking.findings import Example, Finding
from udgraph.conllu import Edge, Sentence, universal
from udgraph.conllu.graph import basic_edges, readable_edges, store_edges
from udgraph.conllu.nodes import format_id
from udgraph.conllu.tree import RELATIONS
from udgraph.files import STANDARD_STREAM
from udgraph.report.draw.diagram import (
    MOST_NODES,
    Arc,
    Column,
    Diagram,
    Style,
    sentence_diagram,
    shown,
)
from udgraph.report.tables.table import Table

_HEADER = ("Score", "Line", "Word", "Column", "Found", "Suggested", "Why")
_LONGEST_DRAWN = min(300, MOST_NODES)
_AROUND_FINDING, _AROUND_EXAMPLE = 40, 6
"""How many words of context stand on either side of a marked word."""


_Value = tuple[str, str]
"""With the form of the head that it names, if it names one."""


class _Excerpt(NamedTuple):
    words: list[tuple[str, str]]
    """Each form with its class: `word`, `head`, `suggested` or none."""
    is_right_to_left: bool


def findings_table(findings: Sequence[Finding], total: int) -> Table:
    rows = []
    for f in findings:
        place, word = f"{f.path}:{f.line}", f"{f.word} {shown(f.form)}"
        why = " ".join([f.why, *_other_changes(f), *_references(f)])
        rows.append((f"{f.score:.2f}", place, word, f.column, f.found, f.suggested, why))
    return Table("", _HEADER, rows, _note(len(findings), total), text_columns=len(_HEADER))


def _other_changes(finding: Finding) -> list[str]:
    others = [
        f"{change.column} of {change.word} to {change.suggested}"
        for change in finding.changes
        if change.column not in ("DEPS", finding.column)
        or (change.word != finding.word and change.column != "DEPS")
    ]
    return [f"It also sets {', '.join(others)}."] if others else []


def _references(finding: Finding) -> list[str]:
    places = [
        f"line {e.line}" if e.path == finding.path else f"{e.path}:{e.line}"
        for e in finding.evidence
    ]
    return [f"See {', '.join(places)}."] if places else []


def _note(count: int, total: int) -> str:
    return f"These are the first {count:,} of {total:,}. --top shows more." if count < total else ""


def findings_page(
    findings: Sequence[Finding],
    total: int,
    paths: Sequence[str] = (),
    decisions: Sequence[Decision] | None = None,
) -> str:
    """`paths` are the treebank's files, under whose names a browser keeps the review.

    The page saves the earlier `decisions` with the new ones.
    """
    from udgraph.report.pages.page import render_page

    names = sorted(str(Path(path).resolve()) for path in paths if path != STANDARD_STREAM)
    treebank = repr(names or [finding.id for finding in findings[:1]])
    data = {
        "treebank": hashlib.sha256(treebank.encode()).hexdigest()[:16],
        "findings": [_data(finding) for finding in findings],
        "decisions": None if decisions is None else [decision.record for decision in decisions],
        "values": VALUES | {"DEPREL": f"({'|'.join(sorted(RELATIONS))})(:[a-z]+)?"},
    }
    return render_page(
        "findings.html",
        title="Review of likely errors",
        note=_note(len(findings), total),
        findings=map(_view, findings),
        data=data,
    )


def _data(finding: Finding) -> dict[str, Any]:
    """What the script needs: the record to save, and what it filters and edits by."""
    record = finding.to_json()
    del record["evidence"]
    node = node_at(finding.sentence, node_of(finding.word))
    if finding.column == "DEPS":
        labels = {e.partition(":")[2] for e in edges_at_issue(finding.found, finding.suggested)}
    else:
        labels = {node.deprel, *(c.suggested for c in finding.changes if c.column == "DEPREL")}
    return {
        "record": record,
        "relations": sorted({universal(label) for label in labels} - {"", "_"}),
        "cells": {column: str(getattr(node, column.lower())) for column in COLUMNS},
        "words": [(shown(word.form), word.head) for word in finding.sentence.words],
    }


def _view(finding: Finding) -> dict[str, Any]:
    from udgraph.report.draw.svg import inline_svg

    sentence, (place, index) = finding.sentence, node_of(finding.word)
    forms = {format_id(node): word.form for node, word in sentence.nodes()} | {"0": "root"}
    marks = {} if index else {sentence.words[place - 1].head: "head", place: "word"}
    if finding.column == "HEAD":
        marks[int(finding.suggested)] = "suggested"
    elif finding.column == "DEPS":
        for edge in edges_at_issue(finding.found, finding.suggested):
            if (head := edge.partition(":")[0]) in forms and head.isdecimal():
                marks.setdefault(int(head), "suggested" if edge in finding.suggested else "head")
    is_drawn = len(forms) <= _LONGEST_DRAWN
    return {
        "finding": finding,
        "changes": [_row(change, forms) for change in finding.changes],
        "excerpt": _excerpt(sentence, marks or {place: ""}, place, _AROUND_FINDING),
        "drawing": inline_svg(_diagram(finding)) if is_drawn else "",
        "examples": [_example(example, finding.column) for example in finding.evidence],
    }


def _row(change: Change, forms: dict[str, str]) -> tuple[str, str, str, list[_Value], list[_Value]]:
    """Of FEATS and DEPS, only the items that go and come are shown."""

    def values(cell: str, other: str) -> list[_Value]:
        if change.column not in ("HEAD", "FEATS", "DEPS"):
            return [(cell, "")]
        items = [item for item in cell.split("|") if item not in (*other.split("|"), "_")]
        return [(item, forms.get(item.partition(":")[0], "")) for item in items]

    word, sides = str(change.word), (change.found, change.suggested)
    return word, forms[word], change.column, values(*sides), values(*sides[::-1])


def _example(example: Example, column: str) -> tuple[Example, _Excerpt, str]:
    word = example.sentence.words[example.word - 1]
    marks = {word.head: "suggested"} if column in ("HEAD", "DEPREL") else {}
    excerpt = _excerpt(example.sentence, marks | {word.id: "word"}, word.id, _AROUND_EXAMPLE)
    return example, excerpt, word.deprel if marks else getattr(word, column.lower())


def _excerpt(sentence: Sentence, marks: dict[int, str], centre: int, around: int) -> _Excerpt:
    near = [place for place in marks if place and abs(place - centre) <= 2 * around] or [centre]
    start, stop = max(min(near) - 1 - around, 0), max(near) + around
    words = [(shown(word.form), marks.get(word.id, "")) for word in sentence.words[start:stop]]
    words = [("…", "")] * (start > 0) + words + [("…", "")] * (stop < len(sentence.words))
    columns = [Column(form, "") for form, _ in words]
    return _Excerpt(words, Diagram(columns).is_right_to_left)


def _diagram(finding: Finding) -> Diagram:
    """The sentence, with what the correction removes in one colour and what it adds in another."""
    old, new = finding.sentence.copy(), changed(finding.sentence, finding.changes)
    store_edges(old, [edge for edge in readable_edges(old) if edge.head != edge.dependent])
    diagram = sentence_diagram(old)
    places = {node: place for place, (node, _) in enumerate(old.nodes())}
    for (node, was), (_, word), column in zip(
        old.nodes(), new.nodes(), diagram.columns, strict=True
    ):
        column.style = Style.EMPTY if node[1] else Style.PLAIN
        column.tag = f"{format_id(node)} {column.tag}" + f"→{shown(word.upos)}" * (
            word.upos != was.upos
        )
    marked = diagram.columns[places[node_of(finding.word)]]
    marked.style, marked.marks = Style.SPURIOUS, "word"

    def arcs(edges: set[Edge], style: Style) -> list[Arc]:
        return [Arc(places.get(h), places[d], shown(label), style) for h, d, label in sorted(edges)]

    def compared(before: set[Edge], after: set[Edge], kept: Style) -> list[Arc]:
        parts = {kept: before & after, Style.SPURIOUS: before - after, Style.MISSED: after - before}
        return [arc for style, edges in parts.items() for arc in arcs(edges, style)]

    trees = [set(basic_edges(sentence)) for sentence in (old, new)]
    graphs = [set(readable_edges(sentence)) for sentence in (old, new)]
    # An edge that only repeats the tree is not drawn again, unless it is the one in doubt.
    repeated = (trees[0] & graphs[0] & graphs[1]) | (trees[0] ^ trees[1])
    diagram.above = compared(trees[0], trees[1], Style.PLAIN)
    diagram.below = compared(graphs[0] - repeated, graphs[1] - repeated, Style.ENHANCED)
    return diagram
