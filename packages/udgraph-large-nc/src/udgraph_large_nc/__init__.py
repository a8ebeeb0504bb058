"""The model `large-nc` for udgraph. This folder is the model."""
