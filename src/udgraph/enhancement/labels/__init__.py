"""The labels of enhanced edges, and the registry that limits them."""
