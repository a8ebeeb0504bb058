"""Runs the parser or the enhancer over files and corpora, on several cores or on Ray."""
