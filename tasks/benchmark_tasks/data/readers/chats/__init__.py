"""Histories of conversations, and questions on what was said in them."""
