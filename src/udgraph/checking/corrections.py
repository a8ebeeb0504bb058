"""Makes a whole correction of a new value: its graph follows, and the sentence stays valid."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from operator import attrgetter

from udgraph.checking.ranking import Cells
from udgraph.conllu import Edge, EmptyNode, NodeId, Sentence, Word, universal
from udgraph.conllu.graph import enhanced_edges, has_graph
from udgraph.conllu.nodes import format_id
from udgraph.conllu.tree import find_cycle
from udgraph.enhancement.enhancer import BATCH_WORDS, Enhancer
from udgraph.enhancement.existing.misfits import misfits
from udgraph.enhancement.profile import Profile
from udgraph.parallel import batched
from udgraph.parse.tree.validity import tags_fit, violations

COLUMNS = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS")
"""Those that a correction may change."""

_LEAST_WORDS = 1000
"""What a smaller treebank lacks, it may lack by chance."""
_TREE_CELLS = attrgetter("lemma", "upos", "xpos", "feats", "head", "deprel")
_tags_fit = lru_cache(maxsize=20_000)(tags_fit)


@dataclass(frozen=True)
class Change:
    """One cell of a correction. `word` is an ID, which for an empty node is a string."""

    word: int | str
    column: str
    found: str
    suggested: str


def word_of(node: NodeId) -> int | str:
    return format_id(node) if node[1] else node[0]


def node_of(word: int | str) -> NodeId:
    place, _, index = str(word).partition(".")
    return int(place), int(index or 0)


def node_at(sentence: Sentence, node: NodeId) -> Word | EmptyNode:
    if node[1]:
        return next(empty for empty in sentence.empty_nodes if empty.id == node)
    return sentence.words[node[0] - 1]


def edge_text(head: NodeId, label: str) -> str:
    return f"{format_id(head)}:{label}"


def with_edges(deps: str, removed: Iterable[str], added: Iterable[str]) -> str:
    """A DEPS cell, changed and sorted. It may hold items that are no edges."""

    def order(edge: str) -> tuple[list[tuple[int, str]], str]:
        head, _, label = edge.partition(":")
        return [(len(number), number) for number in head.split(".")], label

    edges = set(deps.split("|")).difference(removed).union(added) - {"", "_"}
    return "|".join(sorted(edges, key=order)) or "_"


def edges_at_issue(found: str, suggested: str) -> set[str]:
    """Those that one of two DEPS cells has, and the other lacks."""
    return (set(found.split("|")) ^ set(suggested.split("|"))) - {"_"}


def edited(sentence: Sentence, cells: Cells) -> Sentence:
    copy = sentence.copy()
    for (node, column), value in cells.items():
        setattr(node_at(copy, node), column.lower(), int(value) if column == "HEAD" else value)
    return copy


def changed(sentence: Sentence, changes: Iterable[Change]) -> Sentence:
    return edited(sentence, {(node_of(c.word), c.column): c.suggested for c in changes})


def changes_between(old: Sentence, new: Sentence) -> list[Change]:
    return [
        Change(word_of(node), column, str(found), str(suggested))
        for (node, before), (_, after) in zip(old.nodes(), new.nodes(), strict=True)
        if before != after
        for column in COLUMNS
        if (found := getattr(before, column.lower()))
        != (suggested := getattr(after, column.lower()))
    ]


def tree_violations(sentence: Sentence) -> set[Hashable]:
    """The words that break one of UD's rules for trees."""
    words = sentence.words
    unfit = (w for w in words if not _tags_fit(universal(w.deprel), w.upos, w.feats))
    misrooted = (w for w in words if (w.head == 0) != (w.deprel == "root"))
    return {*violations(words), *((w.id, w.deprel, w.upos) for w in chain(unfit, misrooted))}


def keeps_rules(sentence: Sentence, copy: Sentence) -> bool:
    """Whether a changed copy is one tree, and breaks no rule that the sentence kept."""
    heads = [word.head for word in copy.words]
    if heads.count(0) != 1 or find_cycle(heads):
        return False
    broken = tree_violations(copy)
    return not broken or broken <= tree_violations(sentence)


class Corrector:
    """Keeps to what the treebank uses: its tags for a form, and the labels of its graphs."""

    def __init__(
        self, treebank: Sequence[Sentence], profile: Profile, agreed: Container[int] = ()
    ) -> None:
        """`agreed` has the `id` of sentences that are known to have the enhancer's graph."""
        self._agreed = agreed
        self._words = [word for sentence in treebank for word in sentence.words]
        self._is_small = len(self._words) < _LEAST_WORDS
        self._enhancer, self._conventions = Enhancer(profile), profile.conventions

    def corrected_tree(self, sentence: Sentence, cells: Cells) -> Sentence | None:
        """A copy with these cells, and with the tags that go with them, unless it is invalid."""
        copy = edited(sentence, cells)
        if all(column == "DEPS" for _, column in cells):
            return copy
        for (place, _), column in cells:
            old, new = sentence.words[place - 1], copy.words[place - 1]
            if column == "UPOS":
                self._retag(new)
            if column in ("HEAD", "DEPREL") and _touches_gap(old, new):
                return None
            # The parts of a broken word have rules for all their columns.
            if "goeswith" in (old.deprel, new.deprel) or not self._may_be_auxiliary(new):
                return None
        return copy if keeps_rules(sentence, copy) else None

    def follow(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> None:
        """Make the graph of each corrected copy follow its tree. A pair is (original, copy).

        The enhancer's graphs of the two trees show what the correction changes. Only that is
        changed in the treebank's graph, so that whatever was annotated by hand stays.
        """
        stale = [(old, new) for old, new in pairs if has_graph(old) and _is_other_tree(old, new)]
        for batch in batched(stale, lambda pair: 2 * len(pair[0].words), BATCH_WORDS):
            trees = {id(s): s for pair in batch for s in pair if id(s) not in self._agreed}
            graphs = dict(zip(trees, self._graphs(list(trees.values())), strict=True))
            for old, new in batch:
                self._merge(
                    old, new, graphs.get(id(old)) or set(enhanced_edges(old)), graphs[id(new)]
                )

    def enhanced(self, sentence: Sentence) -> Sentence | None:
        """A copy with the enhancer's graph, unless that needs lines for empty nodes."""
        copy = sentence.copy()
        self._enhancer.enhance_checked([copy])
        return None if copy.empty_nodes or sentence.empty_nodes else copy

    def misfits(self, sentence: Sentence) -> set[NodeId]:
        found = misfits(sentence, self._conventions) if has_graph(sentence) else []
        return {misfit.node for misfit in found}

    def _retag(self, word: Word) -> None:
        """Give a word with a new UPOS the lemma, XPOS and features that go with it."""
        if uses := self._analyses.get((word.form, word.upos)):
            word.lemma, word.xpos, word.feats = uses.most_common(1)[0][0]
        elif not self._is_small:
            kept = (item for item in word.feats.split("|") if (word.upos, item) in self._features)
            word.feats = "|".join(kept) or "_"

    def _may_be_auxiliary(self, word: Word) -> bool:
        """The validator has a closed list of auxiliaries and of copulas."""
        needs = {word.upos, universal(word.deprel)} & {"AUX", "cop"}
        return self._is_small or all((word.lemma, need) in self._auxiliaries for need in needs)

    def _graphs(self, trees: list[Sentence]) -> Iterator[set[Edge]]:
        for draft in self._enhancer.drafts(trees):
            draft.spell_out(draft.nodes)
            edges = (Edge(link.head.id, link.dependent.id, link.label) for link in draft.links)
            yield {edge for edge in edges if not edge.head[1] and not edge.dependent[1]}
            draft.release()

    def _merge(self, old: Sentence, new: Sentence, before: set[Edge], after: set[Edge]) -> None:
        gone, come = before - after, after - before
        touched = {edge.dependent[0] for edge in gone | come}
        for was, word in zip(old.words, new.words, strict=True):
            is_moved = (was.head, was.deprel) != (word.head, word.deprel)
            if (word.id not in touched and not is_moved) or _is_remnant(was):
                continue
            node, edges = (word.id, 0), set(word.deps.split("|"))
            stale = [_counterparts(edges, e) for e in gone if e.dependent == node]
            edges = edges.difference(*stale)
            if is_moved:
                edges = {e for e in edges if e.endswith(":ref") or not e.startswith(f"{was.head}:")}
            basic = Edge((word.head, 0), node, word.deprel)
            for edge in sorted(e for e in come if e.dependent == node):
                label = self._usual_label(edge.label, word.deprel)
                is_basic = edge.head == basic.head and label != "ref"
                # A treebank that left out the edge before would leave out its successor too.
                is_wanted = is_basic or (all(stale) and self._adds(label))
                if is_wanted and not _counterparts(edges, edge):
                    edges.add(edge_text(edge.head, label))
            if not any(e.endswith(":ref") or e.startswith(f"{word.head}:") for e in edges):
                edges.add(edge_text(basic.head, basic.label))
            word.deps = with_edges("_", [], edges)

    def _usual_label(self, label: str, deprel: str) -> str:
        """A label without the endings that the treebank's graphs never use."""
        while not self._is_small and label != deprel and ":" in label and label not in self._labels:
            label = label.rpartition(":")[0]
        return label

    def _adds(self, label: str) -> bool:
        return self._is_small or universal(label) in self._added_relations

    @cached_property
    def _labels(self) -> set[str]:
        cells = {word.deps for word in self._words}
        return {edge.partition(":")[2] for cell in cells for edge in cell.split("|")}

    @cached_property
    def _added_relations(self) -> set[str]:
        return {
            universal(edge.partition(":")[2])
            for word in self._words
            if "|" in word.deps or word.deps.endswith(":ref")
            for edge in word.deps.split("|")
            if not edge.startswith(f"{word.head}:")
        }

    @cached_property
    def _analyses(self) -> dict[tuple[str, str], Counter[tuple[str, str, str]]]:
        analyses: dict[tuple[str, str], Counter[tuple[str, str, str]]] = defaultdict(Counter)
        counts = Counter((w.form, w.upos, w.lemma, w.xpos, w.feats) for w in self._words)
        for (form, upos, lemma, xpos, feats), count in counts.items():
            analyses[form, upos][lemma, xpos, feats] = count
        return analyses

    @cached_property
    def _features(self) -> set[tuple[str, str]]:
        bundles = {(word.upos, word.feats) for word in self._words}
        return {(upos, item) for upos, feats in bundles for item in feats.split("|")}

    @cached_property
    def _auxiliaries(self) -> set[tuple[str, str]]:
        words = [word for word in self._words if word.upos == "AUX" or word.deprel[:3] == "cop"]
        return {(word.lemma, use) for word in words for use in (word.upos, universal(word.deprel))}


def _counterparts(edges: set[str], edge: Edge) -> set[str]:
    """The items of DEPS with an edge's head and relation, however they go on."""
    start = edge_text(edge.head, universal(edge.label))
    return {item for item in edges if item == start or item.startswith(f"{start}:")}


def _is_other_tree(old: Sentence, new: Sentence) -> bool:
    return list(map(_TREE_CELLS, old.words)) != list(map(_TREE_CELLS, new.words))


def _is_remnant(word: Word) -> bool:
    """Whether the graph hangs a word from an empty node in place of its head."""
    heads = [edge.partition(":")[0] for edge in word.deps.split("|")]
    return str(word.head) not in heads and any("." in head for head in heads)


def _touches_gap(old: Word, new: Word) -> bool:
    """Such a correction would have to add or remove an empty node."""
    return old.deps != "_" and (_is_remnant(old) or "orphan" in old.deprel + new.deprel)
