"""Finds the likely annotation errors in a treebank."""
