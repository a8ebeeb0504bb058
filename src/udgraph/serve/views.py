"""What our own routes say of a sentence. Each class is a `View`."""

import json
from dataclasses import dataclass, replace
from typing import Any

from udgraph.conllu import ROOT, Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.nodes import attribute, format_id, with_attribute
from udgraph.conllu.writer import Rendered, render
from udgraph.enhancement.storing import EXPLANATION
from udgraph.parse.numbering import UNNUMBERED
from udgraph.report.diagram import sentence_diagram
from udgraph.report.frame_formats import as_json
from udgraph.report.svg import inline_svg, sentence_svg
from udgraph.serve.reasons import reason_for
from udgraph.serve.tasks import Written
from udgraph.structure.frames import frames


@dataclass(frozen=True)
class Frames:
    """As a line of `frames --format jsonl`."""

    profile: str
    language: str

    def __call__(self, sentence: Sentence) -> Written:
        sentence.language = self.language or None
        record = json.loads("".join(as_json("", sentence, frames(sentence, self.profile))))
        del record["sent_id"]  # It is not known yet.
        return _written(sentence, record)


@dataclass(frozen=True)
class Drawing:
    def __call__(self, sentence: Sentence) -> Written:
        comments = [line for line in sentence.comments if line != UNNUMBERED]
        svg = sentence_svg(replace(sentence, comments=comments))
        return _written(sentence, {"text": sentence.text, "svg": svg})


class Everything(Frames):
    """For the page. The enhancer's explanations move from MISC to the list of added edges."""

    def __call__(self, sentence: Sentence) -> Written:
        edges, diagram = _added_edges(sentence), sentence_diagram(sentence)
        for index, arc in enumerate(diagram.below):
            arc.marks = f"edge-{index}"
        for _, node in sentence.nodes():
            node.misc = with_attribute(node.misc, EXPLANATION, "")
        details = {"words": len(sentence.words), "svg": inline_svg(diagram), "edges": edges}
        return Written(render(sentence), super().__call__(sentence).details | details)


def _written(sentence: Sentence, details: dict[str, Any]) -> Written:
    return Written(Rendered(None, sentence.comments, ""), details)


def _added_edges(sentence: Sentence) -> list[dict[str, Any]]:
    """In the order of the arcs below the words."""
    nodes, tree = dict(sentence.nodes()), set(basic_edges(sentence))
    forms = {node: f"[{own.form}]" if node[1] else own.form for node, own in nodes.items()}
    forms[ROOT] = "root"
    is_explained = any(EXPLANATION in node.misc for node in nodes.values())
    added = []
    for head, dependent, label in (edge for edge in enhanced_edges(sentence) if edge not in tree):
        rule, probability = _explanation(nodes[dependent].misc, f"{format_id(head)}:{label}")
        if rule is None and is_explained and head[1]:  # The tree's edge, moved to a restored word.
            rule = "gap"
        added.append(
            {
                "head": format_id(head),
                "head_form": forms[head],
                "dependent": format_id(dependent),
                "dependent_form": forms[dependent],
                "label": label,
                "rule": rule,
                "probability": probability,
                **reason_for(rule)._asdict(),
            }
        )
    return added


def _explanation(misc: str, edge: str) -> tuple[str | None, float | None]:
    for record in attribute(misc, EXPLANATION).split(","):
        match record.rsplit("/", 2):
            case [named, rule, figure] if named == edge and figure.replace(".", "", 1).isdecimal():
                return rule, min(float(figure), 1)
    return None, None
