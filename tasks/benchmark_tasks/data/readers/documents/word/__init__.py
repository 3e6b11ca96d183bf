"""Reads Word documents. python-docx opens the package, and all its XML is walked."""
