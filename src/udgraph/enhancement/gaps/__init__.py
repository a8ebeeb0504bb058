"""The choices in restoring a gap: where one is, what it copies, and what hangs from it."""
