"""Graphs that a treebank has already: keeping them, adding to them and checking them."""
