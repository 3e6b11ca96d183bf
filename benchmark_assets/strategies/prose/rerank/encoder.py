"""Runs the cross-encoder, which reads a question and a text together and scores how well they fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmark_assets.strategies.baselines.dense import session
from benchmark_assets.strategies.prose.rerank.weights import GRAPH, TOKENIZER, model_folder
from benchmark_assets.strategies.text.words import encodable

_MOST_ASKED, _MOST_READ = 64, 256  # tokens of the question, and of the text
_LONGEST_TOKEN = 12  # in characters, near enough: it only bounds what is tokenized


@dataclass(frozen=True)
class Reading:
    """`score` is a log-odds of relevance. `tokens` is the length of the pair, which sets its cost.

    Each token of the text has its first character in `starts`, and its share of the model's `attention`.
    """

    score: float
    tokens: int
    starts: np.ndarray
    attention: np.ndarray

    def shares(self, spans: Sequence[tuple[int, int]]) -> np.ndarray:
        """How the attention is divided among these stretches of the text."""
        each = [self.attention[(self.starts >= start) & (self.starts < end)].sum() for start, end in spans]
        floored = np.array(each) + 1e-3
        shares: np.ndarray = floored / floored.sum()
        return shares


class CrossEncoder:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        folder = model_folder()
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        self._first, self._between = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]"))
        self._session = session(folder / GRAPH)

    def _encoded(self, text: str, most: int) -> tuple[list[int], list[int]]:
        readable = encodable(text[: most * _LONGEST_TOKEN])
        found = self._tokenizer.encode(readable, add_special_tokens=False)
        return found.ids[:most], [start for start, _ in found.offsets[:most]]

    def read(self, question: str, text: str) -> Reading:
        """One pair at a time: nothing is padded, and no score depends on what else was read."""
        (asked, _), (said, starts) = self._encoded(question, _MOST_ASKED), self._encoded(text, _MOST_READ)
        words = np.array([self._first, *asked, self._between, *said, self._between], np.int64)
        places, start = np.arange(len(words), dtype=np.int64), len(asked) + 2
        inputs = {"word": words, "position": places, "token_type": (places >= start).astype(np.int64)}
        score, attention, final = self._session.run(None, inputs)
        # Where the question's tokens look in the last layer but one, and the scoring token in the last.
        looks = (attention[: start - 1, start:-1].mean(axis=0), final[start:-1])
        shares = np.mean([each / (each.sum() or 1) for each in looks], axis=0)
        return Reading(score.item(), len(words), np.array(starts), shares)


cross_encoder = cache(CrossEncoder)
