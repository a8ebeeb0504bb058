"""Graphs that contradict their tree, or that deviate from the enhancer's in an unusual way.

A deviation is weighed by how often the treebank deviates so when it has the occasion, in a narrow,
a middling and a broad class of occasions. What it does at most of them is its convention.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import log, log1p
from typing import NamedTuple

from udgraph.checking.corrections import edge_text, node_at, with_edges
from udgraph.checking.ranking import LEAST_ODDS, MOST_EXAMPLES, Candidate, Place, odds_of, times
from udgraph.conllu import NodeId, Sentence, Word, universal
from udgraph.conllu.graph import has_graph
from udgraph.enhancement.draft import SUBJECTS, TREE, Draft, Link, Node
from udgraph.enhancement.enhancer import BATCH_WORDS, Enhancer
from udgraph.enhancement.existing.misfits import Misfit, misfits
from udgraph.enhancement.profile import Profile
from udgraph.enhancement.rules import ENHANCEMENT_OF
from udgraph.parallel import batched

MISFIT, MISSING = "misfit", "missing-edge"

_MISFIT_ODDS = 30.0
_PRESUMED_RATE, _PRESUMED_CASES = 0.05, 2
"""What is taken for granted of a class with few occasions."""
_CONVENTION_RATE, _CONVENTION_CASES = 0.5, 2
"""A deviation is a convention where so many others, and such a share of the occasions, are so."""
_LEAST_LOSS, _MOST_LOSS = 0.015, 0.05
"""The share of its edges that a treebank has lost. One that lacks more has other rules."""
_SMOOTHING = 5
_REACH = 50
"""How many words away from its phrase's head a marker may stand."""
_SUBJECTLESS = ("xcomp", "acl", "advcl", "ccomp", "parataxis")
"""The clauses whose subject may be implied."""
_EVIDENCE = {
    MISSING: " The treebank has such an edge in {rest:,} of {cases:,} similar cases.",
    "extra-edge": " It gives {rest:,} of the {cases:,} similar edges in the treebank.",
    "edge-label": " Among {cases:,} similar edges, the same difference occurs {alike}.",
}
_ENHANCEMENTS = {
    "governors": "a shared governor",
    "dependents": "a shared dependent",
    "control": "a controlled subject",
    "relative": "a relative clause",
    "gapping": "an argument of a gap",
}
_Classes = list[tuple[Hashable, Hashable]]
"""From narrow to broad: a class of occasions, and what the treebank does in one case."""


class Deviation(NamedTuple):
    kind: str
    place: int
    """That of its sentence."""
    node: NodeId
    wrong: str
    """The edge of DEPS that would go, if any."""
    missing: str
    """The edge that would come, if any."""
    why: str
    classes: _Classes
    probability: float = 1.0
    """By the enhancer's classifier, that it is right."""
    rule: str = TREE
    is_parallel: bool = False
    """Whether an extra edge has the shape of one of UD's enhancements."""


class GraphChecker:
    def __init__(self, sentences: Sequence[Sentence], profile: Profile) -> None:
        self._sentences, self._conventions = sentences, profile.conventions
        self._deviations: list[Deviation] = []
        self._added: Counter[Hashable] = Counter()
        """The occasions in each broad class of the edges that the enhancer adds."""
        self._spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        """By rule and label: the treebank's labels for such edges, with "" for the same one."""
        self.agreed: set[int] = set()
        """The `id` of each sentence whose graph is the enhancer's."""
        self._occasions: Counter[Hashable] = Counter()
        self._alike: Counter[tuple[Hashable, Hashable]] = Counter()
        self._agreeing: dict[Hashable, list[Place]] = defaultdict(list)
        self._graphs = [pair for pair in enumerate(sentences) if has_graph(pair[1])]
        enhancer = Enhancer(profile)
        for batch in batched(self._graphs, lambda pair: len(pair[1].words), BATCH_WORDS):
            drafts = enhancer.drafts([sentence for _, sentence in batch])
            for (index, _), draft in zip(batch, drafts, strict=True):
                self._compare(index, draft)
                draft.release()

    def candidates(self) -> Iterator[Candidate]:
        if 2 * len(self._graphs) > len(self._sentences):
            why = "This sentence has no graph, and most have one."
            for index, sentence in enumerate(self._sentences):
                if not has_graph(sentence):
                    cells = {((1, 0), "DEPS"): "_"}
                    yield Candidate(index, (1, 0), MISFIT, cells, why, [], _MISFIT_ODDS)
        for deviation in self.deviations():
            if (odds := self._odds(deviation)) >= LEAST_ODDS:
                yield self._candidate(deviation, odds)

    def deviations(self) -> Iterator[Deviation]:
        """Those that are no convention of the treebank."""
        has_private_labels = sum(map(self._is_private, self._deviations)) > _CONVENTION_CASES
        for deviation in self._deviations:
            is_usual = any(
                alike >= _CONVENTION_CASES and alike > _CONVENTION_RATE * occasions
                for alike, occasions in self._counts(deviation)
            )
            if deviation.kind == MISSING:  # A narrow class may have what its broad one lacks.
                is_usual = self._missing_rate(deviation) > _CONVENTION_RATE
            is_usual = is_usual or (has_private_labels and self._is_private(deviation))
            # A treebank may respell the tree's labels in its graphs, but it means no other head.
            if not is_usual or (deviation.kind == MISFIT and not _is_respelled(deviation)):
                yield deviation

    def signals(self, deviation: Deviation) -> dict[str, float]:
        counts = self._counts(deviation)
        rates = [
            (n + _PRESUMED_RATE * _PRESUMED_CASES) / (of + _PRESUMED_CASES) for n, of in counts
        ]
        return dict(zip(("narrow", "middling", "broad"), map(log, rates), strict=True)) | {
            "alike": log1p(counts[0][0]),
            "doubt": log(1.01 - deviation.probability),
            "parallel": deviation.is_parallel,
        }

    def _odds(self, deviation: Deviation) -> float:
        if deviation.kind == MISFIT:
            return _MISFIT_ODDS / self._alike[deviation.classes[0]]
        if deviation.kind == "edge-label" and self._is_unheard_of(deviation):
            return 0
        if deviation.kind != MISSING:
            return float(odds_of(deviation.kind, self.signals(deviation)))
        # Edges get lost in every class alike. What a class lacks beyond that, it means to.
        meant = max(self._missing_rate(deviation) - self._loss_rate, 0)
        return self._loss_rate / (meant + (1 - deviation.probability + self._loss_rate) / 4)

    def _missing_rate(self, deviation: Deviation) -> float:
        """Each class corrects the broader one, as far as it has occasions."""
        rate = self._loss_rate
        for alike, occasions in reversed(self._counts(deviation)):
            rate = (alike + _SMOOTHING * rate) / (occasions + _SMOOTHING)
        return rate

    @cached_property
    def _loss_rate(self) -> float:
        """The share of edges that are missing in the better half of the classes."""
        classes = sorted((self._alike[key, ""] / n, n) for key, n in self._added.items())
        lost = total = 0.0
        for rate, occasions in classes:
            if 2 * total < self._added.total():
                lost, total = lost + rate * occasions, total + occasions
        return min(lost / (total + _SMOOTHING) + _LEAST_LOSS, _MOST_LOSS)

    def _is_unheard_of(self, deviation: Deviation) -> bool:
        """Whether a marker would give way to one that the treebank has never had there."""
        is_marked = deviation.wrong.count(":") >= deviation.missing.count(":") > 1
        return (
            is_marked
            and not self._agreeing[deviation.classes[0][0]]
            and bool(self._agreeing[deviation.classes[1][0]])
        )

    def _is_private(self, deviation: Deviation) -> bool:
        """Whether the edge in doubt has a subtype, such as `enh`, that only this treebank knows."""
        parts = {part for name in deviation.wrong.split(":")[2:] for part in name.split("_")}
        if not (parts := parts - self._known_parts):
            return False
        head = deviation.node[0]
        words = self._sentences[deviation.place].words[max(head - _REACH, 0) : head + _REACH]
        return bool(parts - {name.lower() for word in words for name in (word.form, word.lemma)})

    @cached_property
    def _known_parts(self) -> set[str]:
        """Those of the tree's labels, and the markers and cases that the enhancer adds to them."""
        labels = {label for rule, label in self._spellings if rule == TREE} | {"xsubj"}
        labels.update(key for key in self._occasions if isinstance(key, str))
        return {part for label in labels for part in re.split("[:_]", label)}

    def _counts(self, deviation: Deviation) -> list[tuple[int, int]]:
        """In each class, the others that deviate alike, and the other occasions."""
        return [(self._alike[p] - 1, max(self._occasions[p[0]] - 1, 0)) for p in deviation.classes]

    def _candidate(self, deviation: Deviation, odds: float) -> Candidate:
        kind, place, node, wrong, missing, why, classes, *_ = deviation
        if kind == MISSING:
            head, _, label = missing.partition(":")
            missing = f"{head}:{self._as_spelled(deviation.rule, label)}"
        examples: list[Place] = []
        for (key, _), (alike, others) in zip(classes, self._counts(deviation), strict=True):
            if kind != MISFIT and others > 2 * alike + 1:
                why += _EVIDENCE[kind].format(cases=others, rest=others - alike, alike=times(alike))
                examples = self._agreeing[key]
                break
        deps = node_at(self._sentences[place], node).deps
        cells = {(node, "DEPS"): with_edges(deps, [wrong], [missing])}
        return Candidate(place, node, kind, cells, why, examples, odds)

    def _as_spelled(self, rule: str, label: str) -> str:
        """The label that the treebank gives such an edge, which may not be the enhancer's."""
        uses = self._spellings.get((rule, label), Counter())
        if uses.total() < _CONVENTION_CASES:
            uses = self._spellings.get((rule, universal(label)), Counter())
        usual, count = max(uses.items(), key=lambda pair: pair[1], default=("", 0))
        return usual if usual and count >= _CONVENTION_CASES else label

    def _compare(self, index: int, draft: Draft) -> None:
        """Words of gaps are left out, since their empty nodes cannot be matched up."""
        sentence, settled = draft.sentence, set()
        self._occasions.update([word.deprel for word in sentence.words])
        # Most words only repeat their basic edge, in the treebank and by the enhancer.
        draft.spell_out(
            node
            for node in draft.nodes
            if node.is_implied
            and (
                node.deprel != node.word.deprel
                or node.word.deps != f"{node.head.place}:{node.deprel}"
            )
        )
        notable = {
            link.dependent
            for link in draft.links
            if link.label != link.dependent.word.deprel
            or link.dependent.word.deps != edge_text(link.head.id, link.label)
        }
        expected: dict[NodeId, dict[str, Link]] = defaultdict(dict)
        for link in draft.links:
            if link.dependent in notable:
                expected[link.dependent.id][edge_text(link.head.id, link.label)] = link
        words = [sentence.words[place - 1] for place, empty in sorted(expected) if not empty]
        is_agreed = all(expected[w.id, 0].keys() == set(w.deps.split("|")) for w in words)
        if is_agreed and not sentence.empty_nodes:
            self.agreed.add(id(sentence))
        else:
            for misfit in misfits(sentence, self._conventions):
                self._misfit(index, misfit, expected[misfit.node])
                settled.add(misfit.node)
        for word in words:
            links = expected[word.id, 0]
            is_in_gap = "." in word.deps or any(link.head.id[1] for link in links.values())
            if not is_in_gap and (word.id, 0) not in settled:
                self._compare_word(index, word, links, draft)

    def _misfit(self, place: int, misfit: Misfit, expected: dict[str, Link]) -> None:
        node, reason, wrong, missing = misfit
        word = node_at(self._sentences[place], node)
        edge = next((edge for edge in expected if edge.startswith(f"{missing}:")), missing)
        head, _, label = wrong.partition(":")
        classes: _Classes = [(word.deprel, (label, head == str(word.head)))]
        why = reason[0].upper() + reason[1:]
        self._deviate(Deviation(MISFIT, place, node, wrong, edge, why, classes))

    def _compare_word(self, place: int, word: Word, links: dict[str, Link], draft: Draft) -> None:
        edges = word.deps.split("|")
        spare = [edge for edge in edges if edge not in links]
        for edge, link in links.items():
            from_head = (other for other in spare if other.startswith(f"{link.head.place}:"))
            found = edge if edge in edges else next(from_head, "")
            if found:
                spare = [other for other in spare if other != found]
                self._compare_labels(place, link, edge, found)
            if link.rule in (TREE, "displaced"):
                continue
            classes = _edge_classes(link)
            self._count(classes, (place, word.id) if found else None)
            self._added[classes[-1]] += 1
            if found:
                self._count(_extra_classes(link.head, link.dependent, link.label), (place, word.id))
                continue
            name = _ENHANCEMENTS[ENHANCEMENT_OF[link.rule]]
            why = f"The enhancer adds an edge from “{link.head.word.form}”, for {name}."
            basic = (other for other in spare if other.startswith(f"{word.head}:"))
            replaced = next(basic, "") if link.label == "ref" else ""
            lacks: _Classes = [(key, "") for key in classes]
            deviation = Deviation(MISSING, place, (word.id, 0), replaced, edge, why, lacks)
            self._deviate(deviation._replace(probability=link.probability, rule=link.rule))
        for edge in spare:
            head = edge.partition(":")[0]
            if head != str(word.head) and head.isdecimal():
                self._extra(place, edge, draft.nodes[int(head)], draft.nodes[word.id], draft)

    def _compare_labels(self, place: int, link: Link, edge: str, found: str) -> None:
        label, node = found.partition(":")[2], link.dependent.id
        for key in {link.label, universal(link.label)}:
            self._spellings[link.rule, key]["" if found == edge else label] += 1
        classes = _label_classes(link, label)
        self._count(classes, (place, node[0]) if found == edge else None)
        if found != edge:
            shape = universal(label) == universal(link.label), found.count(":") - edge.count(":")
            ways: _Classes = list(zip(classes, (label, "", shape), strict=True))
            why = f"The enhancer labels this edge {link.label}."
            self._deviate(Deviation("edge-label", place, node, found, edge, why, ways))

    def _extra(self, place: int, edge: str, head: Node, node: Node, draft: Draft) -> None:
        classes = _extra_classes(head, node, edge.partition(":")[2])
        self._count(classes, None)
        rejected = [link for link in draft.rejected if (link.head, link.dependent) == (head, node)]
        verdict = "rejects" if rejected else "has no rule for"
        why = f"The enhancer {verdict} the edge {edge}, from “{head.word.form or 'root'}”."
        ways: _Classes = [(key, "") for key in classes]
        deviation = Deviation("extra-edge", place, node.id, edge, "", why, ways)
        probability = 0.9 * (1 - rejected[0].probability) if rejected else 1.0
        is_parallel = _is_parallel(edge, head, node)
        self._deviate(deviation._replace(probability=probability, is_parallel=is_parallel))

    def _count(self, classes: list[Hashable], agreeing: Place | None) -> None:
        for key in classes:
            self._occasions[key] += 1
            if agreeing and len(examples := self._agreeing[key]) < MOST_EXAMPLES:
                examples.append(agreeing)

    def _deviate(self, deviation: Deviation) -> None:
        self._alike.update(deviation.classes)
        self._deviations.append(deviation)


def adapted(profile: Profile, sentences: Sequence[Sentence]) -> Profile:
    """The profile, made to share the root among conjuncts if the treebank mostly does so."""
    shared = [
        "0:root" in word.deps
        for sentence in sentences
        for word in sentence.words
        if word.deprel == "conj" and sentence.words[word.head - 1].head == 0
    ]
    if 2 * sum(shared) <= len(shared):
        return profile
    kinds = sorted({*profile.conventions.kinds, "governor root"})
    return replace(profile, conventions=replace(profile.conventions, kinds=kinds))


def _is_respelled(deviation: Deviation) -> bool:
    return deviation.wrong.partition(":")[0] == deviation.missing.partition(":")[0]


def _is_parallel(edge: str, head: Node, node: Node) -> bool:
    """Whether the edge serves a conjunct, gives a clause its subject, or ends at an antecedent."""
    relation = universal(edge.partition(":")[2])
    if node.relation == "conj" and f"|{head.place}:{relation}" in f"|{node.head.word.deps}":
        return True
    heads = {edge.partition(":")[0] for edge in node.word.deps.split("|")}
    if head.relation == "conj" and str(head.head.place) in heads:
        return True
    if head.relation in _SUBJECTLESS and relation in SUBJECTS and not head.has_subject:
        return True
    while head.place and head.head is not node:
        head = head.head
    return head.relation in ("acl", "advcl")


def _edge_classes(link: Link) -> list[Hashable]:
    """Of an edge that the enhancer adds."""
    is_sure = link.probability > 0.9
    tags = link.head.word.upos, link.dependent.word.upos
    governor = link.source.head.lemma if link.source and link.rule == "control" else ""
    return [
        ("edge", link.kind, tags, link.head.relation, governor, is_sure),
        ("edge", link.kind, is_sure),
        ("edge", link.rule, is_sure),
    ]


def _extra_classes(other: Node, node: Node, label: str) -> list[Hashable]:
    """Of an edge that the treebank adds, by how the tree joins its two words."""
    kin = other is node.head.head, other.head is node.head, other.head is node
    relation = universal(label)
    return [
        ("extra", relation, node.relation, other.relation, kin),
        ("extra", relation, other.relation),
        ("extra", relation),
    ]


def _label_classes(link: Link, label: str) -> list[Hashable]:
    """By the enhancer's label, by the end of the treebank's, and by the kind of edge.

    A bare label names a class whose occasions are all the words that have it in the tree.
    """
    ending = label.rpartition(":")[2]
    return [
        link.label if link.label == link.dependent.word.deprel else ("expected", link.label),
        ("found", ending) if ":" in label else label,
        ("label", universal(link.label), link.rule == TREE),
    ]
