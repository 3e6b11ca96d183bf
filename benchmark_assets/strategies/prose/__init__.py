"""Strategies for documents and conversations."""
