"""BM25's terms and weights, and the best of a list of scores."""

import numpy as np

from benchmark_assets.strategies.text.words import stem

_SATURATION = 1.2  # BM25's customary k1


def lucene_terms(texts: list[str]) -> list[list[str]]:
    """Each text's stems without Lucene's few stop words, so that `bm25` is the baseline that others run."""
    import bm25s

    # The library's own pattern drops one-character words, which alone tell "Pier 4" from "Pier 9".
    found = bm25s.tokenize(texts, token_pattern=r"\w+", stopwords="en", return_ids=False, show_progress=False)
    return [list(map(stem, words)) for words in found]


def idf(holding: np.ndarray | int, among: float) -> np.ndarray:
    """BM25's weight of a term that so many texts hold."""
    weights: np.ndarray = np.log(1 + (among - holding + 0.5) / (holding + 0.5))
    return weights


def saturated(counts: np.ndarray, lengths: np.ndarray, b: float = 0.75) -> np.ndarray:
    """BM25's term frequency, which is about 1 for once. `lengths` are in units of the mean length."""
    strength: np.ndarray = counts * (_SATURATION + 1) / (counts + _SATURATION * (1 - b + b * lengths))
    return strength


def best(scores: np.ndarray, depth: int) -> list[int]:
    """The places of the highest positive scores. The earlier record wins a tie."""
    places = np.flatnonzero(scores > 0)
    if len(places) > depth:
        places = places[scores[places] >= np.partition(scores[places], -depth)[-depth]]
    return [int(place) for place in places[np.argsort(-scores[places], kind="stable")[:depth]]]
