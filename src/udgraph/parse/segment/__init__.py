"""Cuts text into sentences, tokens and words."""
