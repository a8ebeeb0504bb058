"""The model `multi` for udgraph. This folder is the model."""
