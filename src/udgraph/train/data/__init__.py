"""What a parser learns from: treebanks, their lexicons and their classes."""
