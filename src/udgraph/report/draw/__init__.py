"""Drawings of a sentence, for the terminal, SVG and TikZ."""
