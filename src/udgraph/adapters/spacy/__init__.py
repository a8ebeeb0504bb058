"""spaCy's components, and graphs within a `Doc`."""
