"""What our own routes say of a sentence. Each class is a `View`."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from udgraph.conllu import ROOT, Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.nodes import attribute, format_id, with_attribute
from udgraph.conllu.writer import Rendered, render
from udgraph.enhancement.enhancer import EXPLANATION
from udgraph.parse.numbering import UNNUMBERED
from udgraph.report.diagram import sentence_diagram
from udgraph.report.svg import inline_svg, sentence_svg
from udgraph.serve.reasons import reason_for
from udgraph.serve.tasks import Written
from udgraph.structure.frames import frames


@dataclass(frozen=True)
class Frames:
    profile: str

    def __call__(self, sentence: Sentence) -> Written:
        return _written(sentence, frames=_frames(sentence, self.profile))


@dataclass(frozen=True)
class Drawing:
    def __call__(self, sentence: Sentence) -> Written:
        comments = [line for line in sentence.comments if line != UNNUMBERED]
        return _written(sentence, svg=sentence_svg(replace(sentence, comments=comments)))


@dataclass(frozen=True)
class Everything:
    """For the page. The enhancer's explanations move from MISC to the list of added edges."""

    profile: str

    def __call__(self, sentence: Sentence) -> Written:
        edges, diagram = _added_edges(sentence), sentence_diagram(sentence)
        for index, arc in enumerate(diagram.below):
            arc.marks = f"edge-{index}"
        for _, node in sentence.nodes():
            node.misc = with_attribute(node.misc, EXPLANATION, "")
        details = {
            "text": sentence.text,
            "end": sentence.end,
            "words": len(sentence.words),
            "svg": inline_svg(diagram),
            "edges": edges,
            "frames": _frames(sentence, self.profile),
        }
        return Written(render(sentence), details)


def _written(sentence: Sentence, **details: Any) -> Written:
    return Written(Rendered(None, sentence.comments, ""), {"text": sentence.text, **details})


def _frames(sentence: Sentence, profile: str) -> list[dict[str, Any]]:
    return [asdict(frame) for frame in frames(sentence, profile)]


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
