"""Training parsers. This is the only package that imports PyTorch."""
