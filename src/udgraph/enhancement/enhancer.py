"""Gives sentences their enhanced graphs: rules propose edges, which are judged and labelled."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import SupportsFloat

from udgraph.conllu import Sentence, check_tree, universal
from udgraph.conllu.graph import has_graph
from udgraph.conllu.reader import sentences_in
from udgraph.enhancement import ENHANCEMENTS
from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.draft import EXPLANATION, TREE, Draft, Link
from udgraph.enhancement.existing.adding import added_to
from udgraph.enhancement.existing.graph import keep_other_nodes, reserve_places
from udgraph.enhancement.existing.misfits import misfits
from udgraph.enhancement.features import edge_features, label_rows, label_setting
from udgraph.enhancement.guidelines import HELD, repeated_arguments, verdict
from udgraph.enhancement.labels.registry import Registry, read_registry
from udgraph.enhancement.labels.templates import Labeller, LabelQuery, label_query
from udgraph.enhancement.profile import Profile, load_profile
from udgraph.enhancement.rules.case import MARKED, other_markers
from udgraph.enhancement.rules.control import outvoted_controllers
from udgraph.enhancement.rules.engine import Judge, RuleEngine
from udgraph.enhancement.summary import EnhanceSummary
from udgraph.errors import InputError, expect, quote, warn
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import UNIVERSAL, profile_language
from udgraph.parallel import batched

BATCH_WORDS = 2000
"""Enough to keep the classifiers busy, and few enough for the drafts to stay in the cache."""

_REMEMBERED_LABELS = 15_000
_MARKED = tuple(MARKED - {"conj"})

_LabelKey = tuple[LabelQuery, FeatureRow]


def enhance(
    sentences: StrPath | Iterable[Sentence],
    profile: StrPath = UNIVERSAL,
    *,
    only: str | Collection[str] | None = None,
    threshold: float | None = None,
    rules_only: bool = False,
    explain: bool = False,
    keep: bool = False,
    add: str | Collection[str] | None = None,
    labels: StrPath | None = None,
    relativisers: str | Collection[str] = (),
) -> list[Sentence]:
    """Copies of the sentences, or a file's, with an enhanced graph in place of any that they had.

    `only` names the enhancements to make, in a list or in one string with commas. `keep` leaves
    existing graphs as they are, and `add` names enhancements to add to them. `labels` is the file
    of the labels that may be used. A `UdgraphWarning` lists the kept graphs that do not fit their
    trees, and another the markers that were dropped.
    """
    trees = sentences_in(sentences, "sentences")
    options = EnhanceOptions(
        only=enhancement_names(only, "only"),
        threshold=threshold,
        rules_only=rules_only,
        explain=explain,
        keep=keep,
        add=enhancement_names(add, "add"),
        registry=label_registry(labels, profile),
        relativisers=listed(relativisers, "relativisers", "a lemma"),
    )
    copies, summary = [tree.copy() for tree in trees], EnhanceSummary()
    Enhancer(load_profile(profile), options.for_trees(copies)).enhance(copies, summary)
    for message in summary.warnings():
        warn(message)
    return [sentence.linked() for sentence in copies]


def with_graphs(sentences: Iterable[Sentence], profile: StrPath) -> Iterator[Sentence]:
    """A stream of checked trees, in which those without a graph are enhanced in place."""
    enhancer = Enhancer(load_profile(profile), EnhanceOptions(keep=True))
    for batch in _batches(sentences):
        enhancer.enhance_checked(batch)
        yield from batch


@dataclass(frozen=True, kw_only=True)
class EnhanceOptions:
    """All that a run may ask of an `Enhancer`. It can be hashed, and sent to another process."""

    only: frozenset[str] | None = None
    """The enhancements to make; all of them if None."""
    threshold: float | None = None
    """The least probability of an edge, in place of the profile's."""
    rules_only: bool = False
    """Whether to keep every candidate edge, with its commonest label."""
    explain: bool = False
    """Whether to note each edge's rule and probability in MISC."""
    keep: bool = False
    """Whether a sentence that has a graph stays as it is."""
    add: frozenset[str] | None = None
    """The enhancements to add to the graphs that are there, which are otherwise replaced."""
    registry: Registry | None = None
    """The labels that may be used."""
    relativisers: tuple[str, ...] = ()
    """Lemmas that are relativisers, though their features do not say so."""

    def __post_init__(self) -> None:
        expect(self.threshold, SupportsFloat | None, "threshold", "a number from 0 to 1")
        if self.add is not None and (self.keep or self.only is not None):
            raise InputError("add changes existing graphs, and goes with neither keep nor only.")

    @property
    def needs_trees(self) -> bool:
        """Whether the registry must learn the language's basic labels from the input."""
        return self.registry is not None and self.registry.basic is None

    def for_trees(self, trees: Iterable[Sentence]) -> "EnhanceOptions":
        if self.registry and self.needs_trees:
            return replace(self, registry=self.registry.with_labels_of(trees))
        return self


class Enhancer:
    """Threads may share one."""

    def __init__(self, profile: Profile, options: EnhanceOptions | None = None) -> None:
        self._options = options = options or EnhanceOptions()
        profile = profile.with_relativisers(options.relativisers)
        self._conventions = conventions = profile.conventions
        self._enhancements = frozenset(ENHANCEMENTS) if options.only is None else options.only
        self._edges = None if options.rules_only else profile.edges
        self._labels = None if options.rules_only else profile.labels
        self._threshold = profile.threshold if options.threshold is None else options.threshold
        self._labeller = Labeller(conventions)
        held = HELD if conventions.follows_guidelines else frozenset()
        self._needed = self._labeller.extended | MARKED | held
        """The relations of the tree's edges that the judge and the labels read or change."""
        self._is_inert = lru_cache(maxsize=1000)(self._finds_inert)
        self._chosen: dict[_LabelKey, str] = {}
        self._engine = RuleEngine(
            conventions, profile.matcher, self._enhancements, set(conventions.kinds)
        )

    def enhance(
        self, sentences: Iterable[Sentence], summary: EnhanceSummary | None = None
    ) -> list[Sentence]:
        """Check that the sentences are trees, enhance them in place, and return them."""
        sentences = list(sentences)
        for sentence in sentences:
            check_tree(sentence)
        self.enhance_checked(sentences, summary)
        return sentences

    def enhance_checked(
        self, sentences: Sequence[Sentence], summary: EnhanceSummary | None = None
    ) -> None:
        """Enhance trees in place, and add what was done to the summary."""
        for batch in _batches(sentences):
            self._enhance_batch(batch, summary)

    def _enhance_batch(self, sentences: list[Sentence], summary: EnhanceSummary | None) -> None:
        options, is_adding = self._options, self._options.add is not None
        if options.keep:
            if summary:
                for sentence in filter(has_graph, sentences):
                    summary.keep(sentence, misfits(sentence, self._conventions))
            sentences = [sentence for sentence in sentences if not has_graph(sentence)]
        summary = summary or EnhanceSummary()
        summary.enhanced += len(sentences)
        if options.add is None:
            drafts = self.drafts([s for s in sentences if not self._copy_tree(s, summary)])
            for draft in drafts:
                summary.replace(draft.sentence, kept_nodes=keep_other_nodes(draft))
        else:
            drafts = added_to(sentences, options.add, self)
        for draft in drafts:
            if options.registry:
                for marker, link in options.registry.keep_to(draft):
                    summary.drop(marker, link, draft.sentence)
            draft.store(options.explain, keeps_notes=is_adding)

    def _copy_tree(self, sentence: Sentence, summary: EnhanceSummary) -> bool:
        """Give a sentence its tree as its graph, if nothing in it calls for a draft."""
        if sentence.empty_nodes or self._options.explain:
            return False
        for word in sentence.words:
            is_plain = self._is_inert(word.deprel, not word.head)
            if not is_plain or EXPLANATION in word.misc:
                return False
        summary.replace(sentence, kept_nodes=0)
        for word in sentence.words:
            word.deps = f"{word.head}:{word.deprel}"
        sentence.add_columns("DEPS")
        return True

    def _finds_inert(self, deprel: str, is_root: bool) -> bool:
        is_extended = universal(deprel) in self._labeller.extended or deprel.startswith(_MARKED)
        is_placed = deprel == "root" if is_root else universal(deprel) != "root"
        return is_placed and not is_extended and self._engine.is_inert(deprel)

    def drafts(self, sentences: Sequence[Sentence]) -> list[Draft]:
        """The graphs of checked trees, which are left as they are."""
        drafts = [Draft.of(sentence) for sentence in sentences]
        self.apply_rules(drafts, self.judge, self._needed)
        self.label(drafts, "case" in self._enhancements)
        return drafts

    def apply_rules(
        self, drafts: list[Draft], judge: Judge, needed: Set[str] | None = None
    ) -> None:
        for draft in drafts:
            if draft.sentence.empty_nodes:
                reserve_places(draft)
        self._engine.apply(drafts, judge, needed)

    def judge(self, candidates: list[tuple[Draft, Link]]) -> list[bool]:
        """Whether each candidate edge is right: by the guidelines, or else by the classifier."""
        if self._options.rules_only:
            return [True] * len(candidates)
        undecided = []
        for _, link in candidates:
            if (is_right := verdict(link, self._conventions)) is None:
                undecided.append(link)
            else:
                link.probability = float(is_right)
        if self._edges:
            scores = self._edges.predict(
                [edge_features(link, self._conventions.name) for link in undecided]
            )
            for link, score in zip(undecided, scores, strict=True):
                link.probability = score
        likely = [pair for pair in candidates if pair[1].probability >= self._threshold]
        links = [link for _, link in likely]
        accepted = set(links).difference(outvoted_controllers(links) if self._edges else ())
        if self._conventions.follows_guidelines:
            accepted -= set(repeated_arguments([pair for pair in likely if pair[1] in accepted]))
        return [link in accepted for _, link in candidates]

    def label(self, drafts: list[Draft], with_case: bool) -> None:
        """Give each edge a label, which the classifier chooses where several are possible."""
        extended = self._labeller.extended if with_case else ()
        if with_case and self._conventions.follows_guidelines:
            for draft in drafts:
                marked = (link for link in draft.links if link.deprel.startswith(_MARKED))
                draft.links += [other for link in marked for other in other_markers(link)]
        if len(self._chosen) > _REMEMBERED_LABELS:
            self._chosen = {}  # Not cleared: another thread may be reading the old one.
        chosen, choices_for = self._chosen, self._labeller.choices
        undecided: dict[_LabelKey, list[Link]] = {}
        for link in chain.from_iterable([draft.links for draft in drafts]):
            if link.rule == TREE and universal(link.deprel) not in extended:
                link.label = link.deprel
                continue
            choices = choices_for(query := label_query(link, with_case))
            if len(choices) == 1 or not self._labels:
                link.label = choices[0].label
            elif label := chosen.get(key := (query, label_setting(link, query))):
                link.label = label
            else:
                undecided.setdefault(key, []).append(link)
        for (key, alike), label in zip(undecided.items(), self._choose(undecided), strict=True):
            chosen[key] = label
            for link in alike:
                link.label = label

    def _choose(self, keys: Collection[_LabelKey]) -> list[str]:
        rivals = [self._labeller.choices(query) for query, _ in keys]
        rows = [
            row
            for (query, setting), choices in zip(keys, rivals, strict=True)
            for row in label_rows(self._conventions.name, query, setting, choices)
        ]
        scores = iter(self._labels.predict(rows) if self._labels else ())
        return [max(choices, key=lambda _: next(scores)).label for choices in rivals]


def enhancement_names(names: str | Collection[str] | None, argument: str) -> frozenset[str] | None:
    """The checked value of the argument `only` or `add`."""
    if names is None:
        return None
    items = listed(names, argument, "an enhancement's name")
    for name in items:
        if name not in ENHANCEMENTS:
            raise InputError(
                f"{quote(name)} is not an enhancement. Choose from: {', '.join(ENHANCEMENTS)}."
            )
    return frozenset(items)


def label_registry(path: StrPath | None, profile: StrPath) -> Registry | None:
    """The labels that a file registers for the profile's language."""
    if path is None:
        return None
    expect(path, PATH_TYPES, "labels", "a path")
    return read_registry(path, profile_language(profile))


def listed(value: str | Collection[str], argument: str, each: str) -> tuple[str, ...]:
    """The items of an argument that is a list, or one string with commas."""
    expect(value, Iterable, argument, f"{each}, or a list of them")
    items = tuple(value.replace(",", " ").split() if isinstance(value, str) else value)
    for item in items:
        expect(item, str, f"each item of {argument}", each)
    return items


def _batches(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    return batched(sentences, lambda sentence: len(sentence.words), BATCH_WORDS)
