"""The steps from an enhanced graph to its frames."""
