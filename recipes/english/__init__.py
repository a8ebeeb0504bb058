"""Makes what `en` and `en-fast` learn from, beside the treebanks."""
