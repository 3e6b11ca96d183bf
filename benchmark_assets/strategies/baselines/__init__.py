"""Strategies that work on any records."""
