"""Finds the sentences that a question is about, and delivers those and little else."""
