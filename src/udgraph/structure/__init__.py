"""Predicate-argument structure: compchains, frames, and deeper sentences."""
