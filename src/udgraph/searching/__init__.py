"""Finds and counts constructions in a corpus, with requests in the language of Grew."""
