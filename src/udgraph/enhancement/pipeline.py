"""The steps from a tree to its graph: grow, judge, label and store."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from udgraph.conllu import Sentence, check_tree
from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.draft import TREE, Draft, Link
from udgraph.enhancement.features import edge_features, label_context, label_features
from udgraph.enhancement.growth import Grower, Judge
from udgraph.enhancement.guidelines import repeated_arguments, verdict
from udgraph.enhancement.labels.registry import Registry
from udgraph.enhancement.labels.templates import Labeller, Question, question
from udgraph.enhancement.profile import Profile
from udgraph.enhancement.rules import ENHANCEMENTS
from udgraph.enhancement.rules.case import MARKED, other_markers
from udgraph.enhancement.rules.control import outvoted_controllers
from udgraph.enhancement.storing import keep_other_nodes, reserve_places, store
from udgraph.errors import InputError, expect, quote
from udgraph.parallel import batched

BATCH_WORDS = 8000

_REMEMBERED_LABELS = 15_000
_MARKED = tuple(MARKED - {"conj"})


class Enhancer:
    def __init__(
        self,
        profile: Profile,
        only: str | Collection[str] | None = None,
        threshold: float | None = None,
        rules_only: bool = False,
        explain: bool = False,
        registry: Registry | None = None,
    ) -> None:
        self._enhancements = check_enhancements(ENHANCEMENTS if only is None else only)
        self._conventions, self._name = profile.conventions, profile.conventions.name
        self._rules_only = rules_only
        self._edges = None if rules_only else profile.edges
        self._labels = None if rules_only else profile.labels
        self._threshold = profile.threshold if threshold is None else threshold
        self._explain, self._registry = explain, registry
        self._labeller = Labeller(profile.conventions)
        self._chosen: dict[tuple[FeatureRow, Question], str] = {}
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
        for draft in self.drafts(sentences):
            keep_other_nodes(draft)
            if self._registry:
                self._registry.keep_to(draft)
            store(draft, self._explain)

    def drafts(self, sentences: Sequence[Sentence]) -> list[Draft]:
        """The graphs of checked trees, which are left as they are."""
        drafts = [Draft.of(sentence) for sentence in sentences]
        self.grow(drafts, self.judge)
        self.label(drafts, "case" in self._enhancements)
        return drafts

    def grow(self, drafts: list[Draft], judge: Judge) -> None:
        for draft in drafts:
            if draft.sentence.empty_nodes:
                reserve_places(draft)
        self._grower.grow(drafts, judge)

    def judge(self, candidates: list[tuple[Draft, Link]]) -> list[bool]:
        if self._rules_only:
            return [True] * len(candidates)
        undecided = []
        for _, link in candidates:
            if (is_right := verdict(link, self._conventions)) is None:
                undecided.append(link)
            else:
                link.probability = float(is_right)
        if self._edges:
            scores = self._edges.predict([edge_features(link, self._name) for link in undecided])
            for link, score in zip(undecided, scores, strict=True):
                link.probability = score
        likely = [pair for pair in candidates if pair[1].probability >= self._threshold]
        links = [link for _, link in likely]
        accepted = set(links).difference(outvoted_controllers(links) if self._edges else ())
        if self._conventions.follows_guidelines:
            accepted -= set(repeated_arguments([pair for pair in likely if pair[1] in accepted]))
        return [link in accepted for _, link in candidates]

    def label(self, drafts: list[Draft], with_case: bool) -> None:
        is_plain = self._labeller.is_plain
        for draft in drafts if with_case and self._conventions.follows_guidelines else ():
            marked = (link for link in draft.links if link.deprel.startswith(_MARKED))
            draft.links += [other for link in marked for other in other_markers(link)]
        undecided: dict[tuple[FeatureRow, Question], list[Link]] = {}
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

    def _choose(
        self, keys: list[tuple[FeatureRow, Question]]
    ) -> dict[tuple[FeatureRow, Question], str]:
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


def listed(value: str | Collection[str], argument: str, each: str) -> list[str]:
    """The items of an argument that is a list, or one string with commas."""
    expect(value, Iterable, argument, f"{each}, or a list of them")
    items = value.replace(",", " ").split() if isinstance(value, str) else list(value)
    for item in items:
        expect(item, str, f"each item of {argument}", each)
    return items


def check_enhancements(only: str | Collection[str], argument: str = "only") -> frozenset[str]:
    names = listed(only, argument, "an enhancement's name")
    for name in names:
        if name not in ENHANCEMENTS:
            raise InputError(
                f"{quote(name)} is not an enhancement. Choose from: {', '.join(ENHANCEMENTS)}."
            )
    return frozenset(names)
