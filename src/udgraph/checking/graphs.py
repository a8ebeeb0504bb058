"""Graphs that contradict their tree, or the enhancer where the treebank mostly agrees with it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from udgraph.checking.findings import Candidate, Deviations
from udgraph.conllu import NodeId, Sentence, universal
from udgraph.conllu.graph import has_graph
from udgraph.conllu.nodes import format_id
from udgraph.enhancement.draft import TREE, Draft, Link
from udgraph.enhancement.existing.misfits import Misfit, misfits
from udgraph.enhancement.pipeline import BATCH_WORDS, Enhancer
from udgraph.enhancement.profile import Profile
from udgraph.enhancement.rules import ENHANCEMENT_OF
from udgraph.parallel import batched

_MISFIT_ODDS = 6.0
_SLIP = 0.03
"""How often the enhancer is wrong where it has no probability to go by."""
_NAMES = {
    "governors": "a shared governor",
    "dependents": "a shared dependent",
    "control": "a controlled subject",
    "relative": "part of a relative clause",
    "gapping": "an argument of a gap",
}


def graph_candidates(sentences: Sequence[Sentence], profile: Profile) -> Iterator[Candidate]:
    graphs = [(index, s) for index, s in enumerate(sentences) if has_graph(s)]
    if 2 * len(graphs) > len(sentences):
        why = "This sentence has no graph, and most have one. Run `udgraph enhance --keep`."
        for index, word in ((i, s.words[0]) for i, s in enumerate(sentences) if not has_graph(s)):
            yield Candidate(index, (1, 0), "misfit", "DEPS", f"{word.head}:{word.deprel}", why, 3.0)
    deviations, enhancer = Deviations(), Enhancer(profile)
    for batch in batched(graphs, lambda pair: len(pair[1].words), BATCH_WORDS):
        for (index, _), draft in zip(batch, enhancer.drafts([s for _, s in batch]), strict=True):
            _GraphComparison(index, draft, deviations).run(
                misfits(draft.sentence, profile.conventions)
            )
            draft.release()
    yield from deviations.candidates()


class _GraphComparison:
    """Of one sentence's graph with the enhancer's. Words of gaps are left out."""

    def __init__(self, index: int, draft: Draft, deviations: Deviations) -> None:
        self._index, self._draft, self._deviations = index, draft, deviations
        self._expected: dict[NodeId, list[Link]] = defaultdict(list)
        for link in draft.links:
            self._expected[link.dependent.id].append(link)
        self._rejected = {(link.head.id, link.dependent.id): link for link in draft.rejected}

    def run(self, found: list[Misfit]) -> None:
        settled, occasions = set(self._misfits(found)), self._deviations.occasions
        for word in self._draft.sentence.words:
            links = self._expected[word.id, 0]
            for link in links:
                occasions[link.label] += 1
                occasions["any", universal(link.label)] += 1
                if link.rule != TREE:
                    occasions[_class_of(link)] += 1
                    occasions["added", universal(link.label)] += 1
            if len(links) == 1 and word.deps == _edge(links[0]):
                continue
            in_gap = "." in word.deps or any(link.head.id[1] for link in links)
            if links and not in_gap and (word.id, 0) not in settled:
                self._compare(links)

    def _misfits(self, found: list[Misfit]) -> Iterator[NodeId]:
        sentence = self._draft.sentence
        nodes = dict(sentence.nodes()) if found else {}
        for node, reason, wrong, missing in found:
            edges = (_edge(link) for link in self._expected[node])
            edge = next((edge for edge in edges if edge.startswith(f"{missing}:")), missing)
            cell, why = _changed(nodes[node].deps, wrong, edge), reason[0].upper() + reason[1:]
            candidate = Candidate(self._index, node, "misfit", "DEPS", cell, why, _MISFIT_ODDS)
            label, due = wrong.partition(":")[2], edge.partition(":")[2]
            self._deviations.depart(candidate, 0.0, (("misfit", label), due))
            yield node

    def _compare(self, links: list[Link]) -> None:
        word = links[0].dependent.word
        edges, expected = word.deps.split("|"), {_edge(link): link for link in links}
        spare = [edge for edge in edges if edge not in expected]
        for link in (link for edge, link in expected.items() if edge not in edges):
            if wrong := next((e for e in spare if e.startswith(f"{link.head.place}:")), ""):
                spare.remove(wrong)
                self._other_label(link, wrong)
            elif link.rule not in (TREE, "displaced"):
                self._missing(link, spare)
        for edge in spare:
            head = edge.partition(":")[0]
            if head != str(word.head) and head.isdecimal():
                self._extra(
                    links[0], edge, self._rejected.get(((int(head), 0), links[0].dependent.id))
                )

    def _other_label(self, link: Link, wrong: str) -> None:
        label = wrong.partition(":")[2]
        why = f"The enhancer labels this edge {link.label}, not {label}."
        shape = universal(label), label.count(":"), link.label.count(":"), link.rule == TREE
        among = "any" if link.rule == TREE else "added", universal(link.label)
        candidate = self._candidate(link, "edge-label", wrong, _edge(link), why)
        self._deviations.depart(candidate, _SLIP, (label, link.label), (shape, among))

    def _missing(self, link: Link, spare: list[str]) -> None:
        edge, name = _edge(link), _NAMES[ENHANCEMENT_OF[link.rule]]
        why = f"The enhancer adds {edge}, {name}, with probability {link.probability:.2f}."
        basic = f"{link.dependent.word.head}:"
        wrong = next((e for e in spare if link.label == "ref" and e.startswith(basic)), "")
        candidate = self._candidate(link, "missing-edge", wrong, edge, why)
        self._deviations.depart(candidate, 1.01 - link.probability, ("missing", _class_of(link)))

    def _extra(self, beside: Link, edge: str, rejected: Link | None) -> None:
        why, presumed = f"No rule gives the edge {edge}.", _SLIP
        if rejected:
            why = f"The enhancer gives the edge {edge} a probability of {rejected.probability:.2f}."
            presumed += rejected.probability
        among = "added", universal(edge.partition(":")[2])
        self._deviations.occasions[among] += 1
        candidate = self._candidate(beside, "extra-edge", edge, "", why)
        self._deviations.depart(candidate, presumed, (("extra", rejected and rejected.rule), among))

    def _candidate(self, link: Link, kind: str, wrong: str, missing: str, why: str) -> Candidate:
        node = link.dependent
        cell = _changed(node.word.deps, wrong, missing)
        return Candidate(self._index, node.id, kind, "DEPS", cell, why, 1.0)


def _class_of(link: Link) -> Hashable:
    return link.kind, link.probability > 0.9


def _edge(link: Link) -> str:
    return f"{format_id(link.head.id)}:{link.label}"


def _changed(deps: str, wrong: str, missing: str) -> str:
    edges = {*deps.split("|"), missing} - {wrong, "", "_"}
    return "|".join(sorted(edges, key=_order)) or "_"


def _order(edge: str) -> tuple[list[tuple[int, str]], str]:
    head, _, label = edge.partition(":")
    return [(len(number), number) for number in head.split(".")], label
