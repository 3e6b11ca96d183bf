"""Finds the things that a question names, and delivers those records and no others.

It runs no model. It learns kinds, fields and references from the records, and brings only word lists and date
formats for English. Each word of the question gets the words of the data that it may stand for, at a cost; a
word that the data uses is never a typo, so "Hill" does not find "Hall". The stretches that explain most of
the question win. If nothing is named, shared field values, a date and the words of long texts are tried.
"""
