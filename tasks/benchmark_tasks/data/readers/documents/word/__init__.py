"""Reads Word documents. python-docx opens the package, and all its XML is walked.

Headers and footers stand once, at the end. Pictures, charts, SmartArt, embedded files, and hidden and deleted
text are not read, but for a picture's description.
"""
