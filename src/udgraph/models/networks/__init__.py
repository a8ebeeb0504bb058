"""Runs a model's networks, and prepares the frozen encoder that the large models share."""
