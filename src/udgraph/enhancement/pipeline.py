from udgraph.enhancement.enhancer import BATCH_WORDS, Enhancer

__all__ = ["BATCH_WORDS", "Enhancer"]
