"""Reads the documents of a corpus.

`corpus` finds the files, and `formats` tells which reader each one needs. A reader is a module
whose function `read` takes a `source.InputFile` and yields its documents. Readers of whole
documents build their text from `spans`, and readers of tables and JSON share `records`.
"""
