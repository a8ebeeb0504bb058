"""Makes deeply embedded sentences by nesting a treebank's own clauses."""

from udgraph.structure.deepening.nesting import MAX_DEPTH, deepen

__all__ = ["MAX_DEPTH", "deepen"]
