"""The model `large` for udgraph. This folder is the model."""
