"""A run of `enhance` on a treebank that may have graphs already, to replace, keep or add to."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from udgraph.conllu import Sentence
from udgraph.conllu.graph import has_graph
from udgraph.enhancement.existing.adding import added_to
from udgraph.enhancement.existing.misfits import misfits
from udgraph.enhancement.labels.registry import Registry, read_registry
from udgraph.enhancement.pipeline import Enhancer, check_enhancements, listed
from udgraph.enhancement.profile import load_profile, profile_language
from udgraph.enhancement.storing import keep_other_nodes, store
from udgraph.enhancement.tally import Tally
from udgraph.errors import InputError, expect
from udgraph.files import PATH_TYPES, StrPath


@dataclass(frozen=True)
class Options:
    profile: StrPath
    only: frozenset[str] | None = None
    keep: bool = False
    add: frozenset[str] | None = None
    registry: Registry | None = None
    relativisers: tuple[str, ...] = ()
    threshold: float | None = None
    rules_only: bool = False
    explain: bool = False

    @classmethod
    def checked(
        cls,
        profile: StrPath,
        only: str | Collection[str] | None,
        keep: bool,
        add: str | Collection[str] | None,
        labels: StrPath | None,
        relativisers: str | Collection[str],
    ) -> "Options":
        if add is not None and (keep or only is not None):
            raise InputError("add changes existing graphs, and goes with neither keep nor only.")
        registry = None
        if labels is not None:
            expect(labels, PATH_TYPES, "labels", "a path")
            registry = read_registry(labels, profile_language(profile))
        return cls(
            profile,
            None if only is None else check_enhancements(only),
            keep,
            None if add is None else check_enhancements(add, "add"),
            registry,
            tuple(listed(relativisers, "relativisers", "a lemma")),
        )

    @property
    def needs_trees(self) -> bool:
        return self.registry is not None and self.registry.basic is None

    def for_trees(self, trees: Iterable[Sentence]) -> "Options":
        """Where no file gives a language's basic labels, the input shows them."""
        if self.registry and self.needs_trees:
            return replace(self, registry=self.registry.with_labels_of(trees))
        return self


class Upkeep:
    def __init__(self, options: Options) -> None:
        profile = load_profile(options.profile).with_relativisers(options.relativisers)
        self._options, self._conventions = options, profile.conventions
        self._enhancer = Enhancer(profile, options.only, options.threshold, options.rules_only)

    def run(self, sentences: Sequence[Sentence]) -> Tally:
        """Change checked trees in place."""
        options, tally = self._options, Tally()
        graphs = [sentence for sentence in sentences if has_graph(sentence)]
        if options.keep:
            tally.kept = len(graphs)
            for sentence in graphs:
                if found := misfits(sentence, self._conventions):
                    tally.misfits.append(str(sentence.error(found[0].reason, found[0].node[0])))
            sentences = [sentence for sentence in sentences if not has_graph(sentence)]
        tally.enhanced = len(sentences)
        if options.add is None:
            drafts = self._enhancer.drafts(sentences)
            tally.replaced = 0 if options.keep else len(graphs)
            for draft in (draft for draft in drafts if draft.sentence.empty_nodes):
                kept = keep_other_nodes(draft)
                tally.kept_nodes += kept
                tally.replaced_nodes += len(draft.sentence.empty_nodes) - kept
        else:
            drafts = added_to(sentences, options.add, self._enhancer)
        for draft in drafts:
            for marker, link in options.registry.keep_to(draft) if options.registry else ():
                tally.drop(marker, link, draft.sentence)
            store(draft, options.explain, keeps_notes=options.add is not None)
        return tally
