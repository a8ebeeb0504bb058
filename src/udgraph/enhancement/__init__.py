"""Basic trees to enhanced graphs: rules propose edges, and a learned filter decides."""

ENHANCEMENTS = ("case", "governors", "dependents", "control", "relative", "gapping")
