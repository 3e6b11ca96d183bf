"""Turns signs into a chance, by logistic regression."""

from scipy.special import expit

Signs = dict[str, float]

FAR_BEHIND = 10  # a score that is further behind the best is no worse for it


def chance(signs: Signs, weights: Signs) -> float:
    return float(expit(sum(weights[name] * value for name, value in signs.items())))
