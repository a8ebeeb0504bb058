"""Shares the service's workers among its requests."""
