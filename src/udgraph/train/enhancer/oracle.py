"""Runs the rules on a treebank, with its own graphs as the judge."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from udgraph.conllu import NodeId, Sentence, universal
from udgraph.conllu.graph import enhanced_edges
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.draft import Draft, Link, Node
from udgraph.enhancement.growth import Grower
from udgraph.enhancement.remnants import Matcher
from udgraph.enhancement.rules import ENHANCEMENTS
from udgraph.enhancement.rules.relative import REF


class Gold:
    """A sentence's true graph, asked in terms of a draft's nodes."""

    def __init__(self, sentence: Sentence) -> None:
        self.incoming: dict[NodeId, list[tuple[NodeId, str]]] = defaultdict(list)
        for head, dependent, label in enhanced_edges(sentence):
            self.incoming[dependent].append((head, label))

    def knows(self, link: Link) -> bool:
        return None not in (self._id(link.head), self._id(link.dependent))

    def label(self, link: Link) -> str | None:
        """The true label between a link's nodes; of several, one with the link's relation."""
        head, dependent = self._id(link.head), self._id(link.dependent)
        edges = self.incoming.get(dependent, ()) if dependent else ()
        found = [
            label for h, label in edges if h == head and (label == REF) == (link.deprel == REF)
        ]
        alike = (label for label in found if universal(label) == universal(link.deprel))
        return next(alike, found[0]) if found else None

    def empty_head(self, word: NodeId) -> tuple[NodeId, str] | None:
        return next(((head, label) for head, label in self.incoming[word] if head[1]), None)

    def _id(self, node: Node) -> NodeId | None:
        """An empty node of ours is the true one that governs its dependents."""
        if not node.id[1]:
            return node.id
        edges = (self.empty_head(child.id) for child in node.children if not child.id[1])
        return next((edge[0] for edge in edges if edge), None)


@dataclass
class Trial:
    candidates: list[tuple[Link, bool]] = field(default_factory=list)
    labelled: list[tuple[Link, str]] = field(default_factory=list)
    """The edges of the finished graphs, each with its true label."""


def run_rules(
    sentences: Sequence[Sentence], conventions: Conventions, matcher: Matcher, every_kind: bool
) -> Trial:
    trial = Trial()
    golds = {Draft.of(sentence): Gold(sentence) for sentence in sentences}

    def judge(candidates: list[tuple[Draft, Link]]) -> list[bool]:
        verdicts = [golds[draft].label(link) is not None for draft, link in candidates]
        for (draft, link), right in zip(candidates, verdicts, strict=True):
            if golds[draft].knows(link):
                trial.candidates.append((link, right))
        return verdicts

    kinds = None if every_kind else set(conventions.kinds)
    Grower(conventions, matcher, ENHANCEMENTS, kinds).grow(list(golds), judge)
    for draft, gold in golds.items():
        trial.labelled += [(link, label) for link in draft.links if (label := gold.label(link))]
    return trial
