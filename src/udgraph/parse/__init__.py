"""Text to basic trees: segmentation, tagging, lemmas and parsing."""
