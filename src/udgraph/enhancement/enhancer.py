"""Gives sentences their enhanced graphs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import SupportsFloat

from udgraph.conllu import EmptyNode, NodeId, Sentence, check_tree
from udgraph.conllu.graph import deps_cell, has_graph
from udgraph.conllu.nodes import format_id, with_attribute
from udgraph.conllu.reader import sentences_in
from udgraph.enhancement.classifier import Row
from udgraph.enhancement.draft import TREE, Draft, Link, Node
from udgraph.enhancement.features import edge_features, label_context, label_features
from udgraph.enhancement.growth import Grower
from udgraph.enhancement.labels import Labeller, Question, question
from udgraph.enhancement.profile import UNIVERSAL, Profile, load_profile
from udgraph.enhancement.rules import ENHANCEMENTS
from udgraph.enhancement.rules.control import outvoted_controllers
from udgraph.errors import InputError, expect, quote
from udgraph.files import StrPath
from udgraph.parallel import batched

EXPLANATION = "EnhancedBy"
BATCH_WORDS = 8000

_REMEMBERED_LABELS = 15_000


def enhance(
    sentences: StrPath | Iterable[Sentence],
    profile: StrPath = UNIVERSAL,
    *,
    only: str | Collection[str] | None = None,
    threshold: float | None = None,
    rules_only: bool = False,
    explain: bool = False,
) -> list[Sentence]:
    """Copies of the sentences, or a file's, with an enhanced graph in place of any that they had.

    `only` names the enhancements to make, in a list or in one string with commas.
    """
    trees = sentences_in(sentences, "sentences")
    expect(threshold, SupportsFloat | None, "threshold", "a number from 0 to 1")
    enhancer = Enhancer(load_profile(profile), only, threshold, rules_only, explain)
    return [graph.linked() for graph in enhancer.enhance(tree.copy() for tree in trees)]


def with_graphs(sentences: Iterable[Sentence], profile: StrPath) -> Iterator[Sentence]:
    """A stream of checked trees, in which those without a graph are enhanced in place."""
    enhancer = Enhancer(load_profile(profile))
    for batch in batched(sentences, lambda sentence: len(sentence.words), BATCH_WORDS):
        enhancer.enhance_checked([sentence for sentence in batch if not has_graph(sentence)])
        yield from batch


class Enhancer:
    def __init__(
        self,
        profile: Profile,
        only: str | Collection[str] | None = None,
        threshold: float | None = None,
        rules_only: bool = False,
        explain: bool = False,
    ) -> None:
        self._enhancements = check_enhancements(ENHANCEMENTS if only is None else only)
        self._name = profile.conventions.name
        self._edges = None if rules_only else profile.edges
        self._labels = None if rules_only else profile.labels
        self._threshold = profile.threshold if threshold is None else threshold
        self._explain = explain
        self._labeller = Labeller(profile.conventions)
        self._chosen: dict[tuple[Row, Question], str] = {}
        self._grower = Grower(
            profile.conventions, profile.matcher, self._enhancements, set(profile.conventions.kinds)
        )

    def enhance(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Enhance a stream of sentences in place."""
        for batch in batched(sentences, lambda sentence: len(sentence.words), BATCH_WORDS):
            for sentence in batch:
                check_tree(sentence)
            self.enhance_checked(batch)
            yield from batch

    def enhance_checked(self, sentences: Sequence[Sentence]) -> None:
        drafts = [Draft.of(sentence) for sentence in sentences]
        self._grower.grow(drafts, self._judge)
        self._label(drafts)
        for draft in drafts:
            _store(draft, self._explain)

    def _judge(self, candidates: list[tuple[Draft, Link]]) -> list[bool]:
        if self._edges is None:
            return [True] * len(candidates)
        scores = self._edges.predict([edge_features(link, self._name) for _, link in candidates])
        for (_, link), score in zip(candidates, scores, strict=True):
            link.probability = score
        likely = [link for _, link in candidates if link.probability >= self._threshold]
        accepted = set(likely).difference(outvoted_controllers(likely))
        return [link in accepted for _, link in candidates]

    def _label(self, drafts: list[Draft]) -> None:
        with_case, is_plain = "case" in self._enhancements, self._labeller.is_plain
        undecided: dict[tuple[Row, Question], list[Link]] = {}
        for link in chain.from_iterable(draft.links for draft in drafts):
            if link.rule == TREE and (not with_case or is_plain(link.deprel)):
                link.label = link.deprel
                continue
            asked = question(link, with_case)
            options = self._labeller.options(asked)
            link.label = options[0].label
            if len(options) > 1 and self._labels:
                key = label_context(link, asked, self._name), asked
                undecided.setdefault(key, []).append(link)
        if len(self._chosen) > _REMEMBERED_LABELS:
            self._chosen = {}  # Not cleared: another thread may be reading the old one.
        chosen = self._chosen
        chosen.update(self._choose([key for key in undecided if key not in chosen]))
        for key, alike in undecided.items():
            label = chosen[key]
            for link in alike:
                link.label = label

    def _choose(self, keys: list[tuple[Row, Question]]) -> dict[tuple[Row, Question], str]:
        rivals = [self._labeller.options(asked) for _, asked in keys]
        rows = [
            label_features(context, option, rank)
            for (context, _), options in zip(keys, rivals, strict=True)
            for rank, option in enumerate(options)
        ]
        scores = iter(self._labels.predict(rows) if self._labels else ())
        return {
            key: max(options, key=lambda _: next(scores)).label
            for key, options in zip(keys, rivals, strict=True)
        }


def check_enhancements(only: str | Collection[str]) -> frozenset[str]:
    expect(only, Iterable, "only", "an enhancement's name, or a list of them")
    names = only.replace(",", " ").split() if isinstance(only, str) else list(only)
    for name in names:
        expect(name, str, "each item of only", "an enhancement's name")
        if name not in ENHANCEMENTS:
            raise InputError(
                f"{quote(name)} is not an enhancement. Choose from: {', '.join(ENHANCEMENTS)}."
            )
    return frozenset(names)


def _store(draft: Draft, explain: bool) -> None:
    sentence, nodes = draft.sentence, draft.nodes
    empty_nodes = [
        n.word for n in nodes[len(sentence.words) + 1 :] if isinstance(n.word, EmptyNode)
    ]
    sentence.empty_nodes = sorted(empty_nodes, key=lambda node: node.id)
    incoming: dict[Node, list[tuple[NodeId, str]]] = defaultdict(list)
    for link in draft.links:
        incoming[link.dependent].append((link.head.id, link.label))
    records = _explanations(draft.links) if explain else {}
    for node, edges in incoming.items():
        word = node.word
        word.deps = deps_cell(edges)
        if explain or EXPLANATION in word.misc:
            word.misc = with_attribute(word.misc, EXPLANATION, ",".join(records.get(node, ())))
    for node in nodes:
        del node.head  # Without cycles, a draft is freed at once and the collector stays idle.
        if node.antecedent or node.original:
            node.antecedent = node.original = None
    if sentence.columns:
        sentence.add_columns("DEPS", *["MISC"] * explain)


def _explanations(links: list[Link]) -> dict[Node, list[str]]:
    records = defaultdict(list)
    for link in sorted(links, key=lambda link: (link.head.id, link.label)):
        if link.rule != TREE or link.label != link.deprel:
            rule = "case" if link.rule == TREE else link.rule
            edge = f"{format_id(link.head.id)}:{link.label}"
            records[link.dependent].append(f"{edge}/{rule}/{link.probability:.2f}")
    return records
