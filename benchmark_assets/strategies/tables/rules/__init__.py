"""`rules`: filters rows and works out figures, with no model.

Figures cover every match, and their first line states the filters. A word that is not in the data is accepted
only as a verb beside a filter, as a noun for the one row that the filters leave, or as what is counted in a
table that does not say what its rows are. In a series, a date with no year is the latest such date, a reading
is missing where two lie over 1.5 median steps apart, and a question that names no figure gets the mean,
total, highest and lowest.
"""
