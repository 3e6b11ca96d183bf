"""Finds the sentences that a question is about, and delivers those and little else.

BM25 ranks passages, and the best are read with their neighbours. Each sentence gets a chance of holding the
answer. A share of that follows the passage's score alone, as an answer may have no word of its question.
Sentences are taken by chance per token, down to a floor that is lower for a larger budget.
"""
