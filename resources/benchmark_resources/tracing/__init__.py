"""Traces of attempts, for Langfuse."""
