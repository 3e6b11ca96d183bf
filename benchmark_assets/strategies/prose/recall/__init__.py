"""Finds the turns of a long history that a question is about."""
