"""Frames: who did what to whom, and whether the text claims it."""
