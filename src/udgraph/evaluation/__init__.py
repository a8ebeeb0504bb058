"""How well a system matches gold data: official scores, breakdowns and compchains."""
