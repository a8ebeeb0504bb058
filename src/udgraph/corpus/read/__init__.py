"""Reads the documents of a corpus.

`corpus` finds the files, and `formats` tells which reader each one needs. A reader is a module
with one function, `read`, which takes a `source.Source` and yields its documents. Readers of whole
documents build their text from `spans`, and readers of tables and JSON share `records`.
"""
