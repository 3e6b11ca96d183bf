"""Reads PDFs. pdfplumber tells where each character and rule stands, and the rest follows from that."""
