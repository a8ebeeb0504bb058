"""Finds the best tree for a sentence, within UD's rules."""
