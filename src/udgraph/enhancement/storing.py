from udgraph.enhancement.draft import EXPLANATION

__all__ = ["EXPLANATION"]
