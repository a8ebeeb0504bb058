"""What our own routes say of a sentence. Each class is a `View`.

The enhancer's rules in plain words, for whoever points at an edge.
"""

import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from udgraph.conllu import ROOT, Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.nodes import attribute, format_id, with_attribute
from udgraph.conllu.writer import Rendered, render
from udgraph.enhancement.storing import EXPLANATION
from udgraph.framing.frames import frames
from udgraph.parse.text.passages import UNNUMBERED
from udgraph.report.draw.diagram import sentence_diagram
from udgraph.report.draw.svg import inline_svg, sentence_svg
from udgraph.report.tables.frames import as_json
from udgraph.serve.work.tasks import Written


class Reason(NamedTuple):
    title: str
    reason: str


_IMPLIED = Reason(
    "Implied subject", "A clause without a subject of its own takes one from the clause around it."
)
REASONS = {
    "case": Reason(
        "Fuller label", "The label also names the preposition, conjunction or case of the phrase."
    ),
    "control": Reason(
        "Control", "An open complement takes its subject from the verb that governs it."
    ),
    "advcl-subject": _IMPLIED,
    "ccomp-subject": _IMPLIED,
    "acl-subject": Reason(
        "Implied subject", "A clause that modifies a noun has it as its subject."
    ),
    "relativiser": Reason(
        "Relative word", "The relative word refers to the word that its clause modifies."
    ),
    "antecedent": Reason(
        "Relative clause", "The modified word plays the relative word's part within the clause."
    ),
    "predicate": Reason(
        "Relative clause",
        "The relative word is the predicate, so the modified word gets its subject.",
    ),
    "bare-relative": Reason(
        "Relative clause", "With no relative word, the modified word fills the clause's free place."
    ),
    "governor": Reason("Shared governor", "Each conjunct has the role that the first one has."),
    "dependent": Reason(
        "Shared dependent", "What depends on the first conjunct belongs to this one too."
    ),
    "neighbour": Reason(
        "Shared dependent", "What depends on a later conjunct belongs to its neighbour too."
    ),
    "gap": Reason(
        "Gapping", "An empty node restores the predicate that was left out, with its edges."
    ),
    "remnant": Reason(
        "Gapping", "This phrase has the role that its counterpart has in the full clause."
    ),
    "displaced": Reason("Gapping", "This profile keeps the tree's edge beside the restored ones."),
    "gap-argument": Reason(
        "Gapping", "The restored predicate shares this argument with the full clause."
    ),
}


def reason_for(rule: str | None) -> Reason:
    if rule is None:
        return Reason("Given", "This edge came with the input.")
    return REASONS.get(rule, Reason("Enhancement", "A rule of the enhancer added this edge."))


@dataclass(frozen=True)
class FramesView:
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


class Everything(FramesView):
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
