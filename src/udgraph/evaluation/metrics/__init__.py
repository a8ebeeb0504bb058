"""The errors and scores of trees, graphs and compchains, and their breakdowns."""
