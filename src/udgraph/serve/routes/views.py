"""What the JSON routes say of a sentence, with the enhancer's rules in plain words.

The views run in workers, before the sentences have their numbers.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from udgraph.compchains import compchain
from udgraph.conllu import ROOT, Sentence
from udgraph.conllu.graph import basic_edges, enhanced_edges
from udgraph.conllu.nodes import attribute, format_id, with_attribute
from udgraph.enhancement.draft import EXPLANATION
from udgraph.framing.frames import read_sentence
from udgraph.framing.linking import Reading
from udgraph.parse.text.passages import UNNUMBERED
from udgraph.report.draw.diagram import sentence_diagram
from udgraph.report.draw.svg import inline_svg, sentence_svg
from udgraph.searching.request import GraphMode
from udgraph.searching.search import search_briefly

_SEARCH_SECONDS = 2
_MOST_MATCHES = 1000


class Reason(NamedTuple):
    """A rule, as the page explains it to whoever points at one of its edges."""

    title: str
    reason: str


_GIVEN = Reason("Given", "This edge came with the input.")
_OTHER = Reason("Enhancement", "A rule of the enhancer added this edge.")
_IMPLIED = Reason(
    "Implied subject", "A clause without a subject takes one from the clause around it."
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


class Described(NamedTuple):
    sentence: Sentence
    reading: Reading
    """Its frames, before they are linked with the rest of the document."""
    details: dict[str, Any]


@dataclass(frozen=True)
class DrawingView:
    def __call__(self, sentence: Sentence) -> tuple[Sentence, str]:
        comments = [line for line in sentence.comments if line != UNNUMBERED]
        return sentence, sentence_svg(replace(sentence, comments=comments))


@dataclass(frozen=True)
class FramesView:
    profile: str

    def __call__(self, sentence: Sentence) -> Described:
        return Described(sentence, read_sentence(sentence, self.profile), {})


class PageView(FramesView):
    """The enhancer's explanations move from MISC to the list of added edges."""

    def __call__(self, sentence: Sentence) -> Described:
        edges, diagram = _added_edges(sentence), sentence_diagram(sentence)
        for index, arc in enumerate(diagram.below):
            arc.marks = f"edge-{index}"
        for column, (node_id, node) in zip(diagram.columns, sentence.nodes(), strict=True):
            column.marks = f"node-{format_id(node_id)}"
            node.misc = with_attribute(node.misc, EXPLANATION, "")
        details = {
            "words": len(sentence.words),
            "svg": inline_svg(diagram),
            "edges": edges,
            "compchain": compchain(sentence),
        }
        return super().__call__(sentence)._replace(details=details)


@dataclass(frozen=True)
class SearchView:
    """Searches all of a request's sentences at once, within a limit on the time."""

    request: str
    graph: GraphMode

    def __call__(self, sentences: list[Sentence]) -> dict[str, Any]:
        return search_briefly(self.request, sentences, self.graph, _SEARCH_SECONDS, _MOST_MATCHES)


def _added_edges(sentence: Sentence) -> list[dict[str, Any]]:
    """In the order of the arcs below the words."""
    nodes, tree = dict(sentence.nodes()), set(basic_edges(sentence))
    forms = {node: f"[{word.form}]" if node[1] else word.form for node, word in nodes.items()}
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
                **(REASONS.get(rule, _OTHER) if rule else _GIVEN)._asdict(),
            }
        )
    return added


def _explanation(misc: str, edge: str) -> tuple[str | None, float | None]:
    for record in attribute(misc, EXPLANATION).split(","):
        match record.rsplit("/", 2):
            case [named, rule, figure] if named == edge and figure.replace(".", "", 1).isdecimal():
                return rule, min(float(figure), 1)
    return None, None
