"""Learns an enhancer's profile from a treebank. This needs no PyTorch."""
