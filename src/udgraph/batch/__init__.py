"""Whole files and corpora: in order, on several cores or machines, and resumable."""
