"""Training. This is the only package that imports PyTorch, and `enhancer` does without."""
