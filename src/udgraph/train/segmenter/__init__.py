"""The segmenter's network, and the text that it learns from."""
