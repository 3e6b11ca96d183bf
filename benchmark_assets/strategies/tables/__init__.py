"""Strategies for tables, feeds and series."""
