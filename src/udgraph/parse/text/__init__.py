"""Text before it is parsed: its passages, line breaks, offsets and language."""
