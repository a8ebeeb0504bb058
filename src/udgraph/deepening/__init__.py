"""Makes deeply embedded sentences by nesting a treebank's clauses."""
