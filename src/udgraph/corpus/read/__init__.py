"""Reads the documents of a corpus, with one file for each format."""
