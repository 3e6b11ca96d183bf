"""Scores what the cheap searches find with a small cross-encoder, and delivers only what is likely needed.

A first step reads what `lookup`'s search finds, and a second what the best of those lead to. Sentences or
turns are then taken by chance per token, down to a floor. The floors were set on the tuning parts of the sets
that the weights were fitted on, and on samples of XQuAD, QASPER and three invented manuals.
"""
