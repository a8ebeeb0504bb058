"""Gives sentences their enhanced graphs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from udgraph.conllu import EmptyNode, Sentence, check_tree
from udgraph.conllu.graph import has_graph
from udgraph.conllu.nodes import format_id, with_attribute
from udgraph.enhancement.classifier import Row
from udgraph.enhancement.draft import TREE, Draft, Link, Node
from udgraph.enhancement.features import edge_features, label_context, label_features
from udgraph.enhancement.growth import Grower
from udgraph.enhancement.labels import Labeller, Question, question
from udgraph.enhancement.profile import UNIVERSAL, Profile, load_profile
from udgraph.enhancement.rules import ENHANCEMENTS
from udgraph.enhancement.rules.control import outvoted_controllers
from udgraph.errors import UdgraphError, quote
from udgraph.files import StrPath
from udgraph.parallel import batched

EXPLANATION = "EnhancedBy"
BATCH_WORDS = 8000

_REMEMBERED_LABELS = 15_000


def enhance(
    sentences: Iterable[Sentence],
    profile: StrPath = UNIVERSAL,
    *,
    only: Collection[str] | None = None,
    threshold: float | None = None,
    rules_only: bool = False,
    explain: bool = False,
) -> list[Sentence]:
    """Copies of the sentences, with an enhanced graph in place of any that they had."""
    enhancer = Enhancer(load_profile(profile), only, threshold, rules_only, explain)
    return list(enhancer.enhance(sentence.copy() for sentence in sentences))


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
        only: Collection[str] | None = None,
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
            self._chosen.clear()
        self._choose([key for key in undecided if key not in self._chosen])
        for key, alike in undecided.items():
            label = self._chosen[key]
            for link in alike:
                link.label = label

    def _choose(self, keys: list[tuple[Row, Question]]) -> None:
        rivals = [self._labeller.options(asked) for _, asked in keys]
        rows = [
            label_features(context, option, rank)
            for (context, _), options in zip(keys, rivals, strict=True)
            for rank, option in enumerate(options)
        ]
        scores = iter(self._labels.predict(rows) if self._labels else ())
        for key, options in zip(keys, rivals, strict=True):
            self._chosen[key] = max(options, key=lambda _: next(scores)).label


def check_enhancements(names: Collection[str]) -> frozenset[str]:
    for name in names:
        if name not in ENHANCEMENTS:
            raise UdgraphError(
                f"{quote(name)} is not an enhancement. Choose from: {', '.join(ENHANCEMENTS)}."
            )
    return frozenset(names)


def _store(draft: Draft, explain: bool) -> None:
    sentence, nodes = draft.sentence, draft.nodes
    empty_nodes = [
        n.word for n in nodes[len(sentence.words) + 1 :] if isinstance(n.word, EmptyNode)
    ]
    sentence.empty_nodes = sorted(empty_nodes, key=lambda node: node.id)
    first: dict[Node, Link] = {}
    several: dict[Node, list[Link]] = {}
    for link in draft.links:
        if (earlier := first.setdefault(link.dependent, link)) is not link:
            several.setdefault(link.dependent, [earlier]).append(link)
    for node, link in first.items():
        word, head = node.word, link.head.id
        word.deps = f"{format_id(head) if head[1] else head[0]}:{link.label}"
        if explain or EXPLANATION in word.misc:
            record = ",".join(_explanations(several.get(node, [link]))) if explain else ""
            word.misc = with_attribute(word.misc, EXPLANATION, record)
    for node, links in several.items():
        edges = sorted({(link.head.id, link.label) for link in links})
        node.word.deps = "|".join([f"{format_id(head)}:{label}" for head, label in edges])
    for node in nodes:
        del node.head  # Without cycles, a draft is freed at once and the collector stays idle.
        if node.antecedent or node.original:
            node.antecedent = node.original = None
    if sentence.columns:
        sentence.add_columns("DEPS", *["MISC"] * explain)


def _explanations(links: list[Link]) -> Iterator[str]:
    for link in sorted(links, key=lambda link: (link.head.id, link.label)):
        if link.rule != TREE or link.label != link.deprel:
            rule = "case" if link.rule == TREE else link.rule
            yield f"{format_id(link.head.id)}:{link.label}/{rule}/{link.probability:.2f}"
