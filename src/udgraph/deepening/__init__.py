"""Makes deeply embedded sentences by nesting a treebank's own clauses."""
