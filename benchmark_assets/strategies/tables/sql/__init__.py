"""`sql`: a model writes one query, which is mended and run.

The question is linked to tables, headings and cells, and the prompt describes those. In a query, `rowid` is
the row's place, and `'now'` is the day of asking, or else that of the newest record. Total rows are left out.
A query that computes with a column that has two readings gets both readings in place of a result.
"""
