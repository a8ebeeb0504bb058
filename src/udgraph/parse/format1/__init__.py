"""Runs models of parser format 1, which `train` no longer writes."""
