"""Reads PDFs. pdfplumber tells where each character and rule stands, and the rest follows from that.

Known misses: columns of one-line sentences that are drawn line by line are taken for a table. With no rules,
cells that touch, a merged cell in the body and two tables side by side are misread. A row that a page's end
cuts is two rows. A bold warning that is set like a heading may be taken for one. Sticky notes are not read.
"""
