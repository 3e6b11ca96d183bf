"""Drafts tasks from documents with a model, and keeps those that pass its checks."""
