"""`auto`: finds rows, works a figure out by rule, or has a model write SQL.

"How much" never counts rows. It and "Who spent the most?" add up the table's only column of amounts. With no
such column the question is half read, as is a figure over the whole table when a word that might narrow it is
unexplained. Only the model answers a half-read question.
"""
