"""The network that tags and parses, and its encoders."""
