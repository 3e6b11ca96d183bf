"""Scores what is in memory at the end of an episode."""

from collections.abc import Collection
from fractions import Fraction

SUCCESS = 0.7


def score(kept: Collection[int], relevant: Collection[int], capacity: int) -> float:
    """Worked out in fractions, since rounding could turn a score of exactly 0.70 into a failure."""
    correct = sum(place in relevant for place in kept)
    recall = Fraction(correct, len(relevant) or 1)
    precision = Fraction(correct, len(kept) or 1)
    incorrect_rate = Fraction(len(kept) - correct, len(kept) or 1)
    overflow_rate = Fraction(max(0, len(kept) - len(relevant)), capacity)
    total = (60 * recall + 40 * precision - 25 * incorrect_rate - 15 * overflow_rate) / 100
    return float(min(max(total, Fraction(0)), Fraction(1)))
