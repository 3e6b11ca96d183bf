"""Matching, ranking and fitting text, for all strategies."""
