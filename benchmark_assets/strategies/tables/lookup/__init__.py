"""Finds the things that a question names, and delivers those records and no others."""
