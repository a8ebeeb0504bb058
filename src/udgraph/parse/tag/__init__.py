"""Gives words their tags and relations."""
