"""Finds the turns of a long history that a question is about.

Each turn's odds come from its words, topic, speaker, date and kind. The likeliest is taken first, and then
the others by odds per token until the budget is full.
"""
