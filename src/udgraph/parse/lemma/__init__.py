"""Gives tagged words their lemmas."""
