"""Which words the enhanced scores cover: those whose sentence has DEPS in both files."""

from bisect import bisect_right
from dataclasses import dataclass

from udgraph.conllu.graph import has_graph
from udgraph.evaluation.alignment import Side, Stretch
from udgraph.evaluation.graphs import Arc, arcs


@dataclass
class Coverage:
    """Counts of gold sentences."""

    sentences: int = 0
    scored: int = 0
    """Those with DEPS, of which the system has DEPS for some word."""
    gold: int = 0
    """Those with DEPS."""
    system: int = 0
    """Those of which the system has DEPS for every word."""
    has_system_graph: bool = False

    def add(self, stretch: Stretch) -> tuple[list[Arc], list[Arc], bool]:
        """Each side's edges that can be scored, and whether every sentence has some."""
        gold, system = stretch.gold, stretch.system
        gold_arcs = arcs(gold)
        system_arcs = gold_arcs if stretch.is_copy else arcs(system)
        self.sentences += len(gold.sentences)
        self.has_system_graph |= bool(system_arcs)
        if len(gold.sentences) == len(system.sentences) == 1:
            self.gold += bool(gold_arcs)
            self.system += bool(system_arcs)
            if not gold_arcs or not system_arcs:
                return [], [], False
            self.scored += 1
            return gold_arcs, system_arcs, True
        in_system, in_gold = _under_graph(gold, system), _under_graph(system, gold)
        for sentence, offset in zip(gold.sentences, gold.offsets, strict=False):
            words = in_system[offset : offset + len(sentence.words)]
            self.gold += has_graph(sentence)
            self.system += all(words)
            self.scored += has_graph(sentence) and any(words)
        return (
            [arc for arc in gold_arcs if in_system[arc[1] - 1]],
            [arc for arc in system_arcs if in_gold[arc[1] - 1]],
            all(in_system) and all(in_gold),
        )

    @property
    def is_partial(self) -> bool:
        return self.scored > 0 and min(self.gold, self.system) < self.sentences

    def notes(self) -> list[str]:
        sides = {"gold": self.gold, "system": self.has_system_graph}
        if lacking := [side for side, has_any in sides.items() if not has_any]:
            return [
                f"The {' and '.join(lacking)} data have no DEPS column, so the enhanced scores are "
                "left out, and arguments are read from the basic trees. `udgraph enhance` adds one."
            ]
        if self.scored and not self.is_partial:
            return []
        effect = f"cover {self.scored:,} of them" if self.scored else "are left out"
        return [
            f"Of {self.sentences:,} sentences, {self.gold:,} have DEPS in the gold data and "
            f"{self.system:,} in the system's. The enhanced scores need both, and so {effect}. "
            "Elsewhere, arguments are read from the basic trees."
        ]


def _under_graph(side: Side, other: Side) -> list[bool]:
    """For each word, whether it starts in a sentence of the other side that has DEPS."""
    graphs = [has_graph(sentence) for sentence in other.sentences]
    if len(set(graphs)) == 1:
        return graphs[:1] * len(side.words)
    starts = [start for start, _ in other.sentence_spans]
    return [graphs[bisect_right(starts, span.start) - 1] for span in side.spans]
