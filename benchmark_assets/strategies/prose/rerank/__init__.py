"""Scores what the cheap searches find with a small cross-encoder, and delivers only what is likely needed."""
