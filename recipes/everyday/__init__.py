"""Everyday sentences for the large models, made by rule from their treebanks."""
