"""`auto`: finds rows, works a figure out by rule, or has a model write SQL.

A question is half read if the rules leave out a word that could change its answer: see `leftovers`. Only the
model answers such a question.

"How much" never counts rows. It and "Who spent the most?" add up the table's only column of amounts. With no
such column the question is half read too.
"""
