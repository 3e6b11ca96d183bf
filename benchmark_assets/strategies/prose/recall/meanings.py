"""A vector for each English word, from MiniLM's input table. The network itself is never run."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from benchmark_assets.strategies.baselines.dense import MODEL, WEIGHTS, WIDTH, fetch
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.errors import CtxbenchError

# The tensor's name, then the tag and length of its bytes. The runtime offers no way to read a weight.
_TABLE = b"word_embeddings.weight_quantizedJ\x80\xae\xcb\x05"
_FIRST_WORD = 2000  # the rows before it are placeholders and single characters
_LONGEST_PIECE = 18


def unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


class Meanings:
    def __init__(self) -> None:
        self._rows: dict[str, int] = json.loads(fetch("tokenizer.json").read_bytes())["model"]["vocab"]
        path = fetch(WEIGHTS)
        with path.open("rb") as file:
            start = file.read(1 << 20).find(_TABLE)
        if start < 0:
            raise CtxbenchError(
                f"{path} is not the {MODEL} that `lookup` reads. Delete it to fetch it again."
            )
        self._table = np.memmap(path, np.uint8, "r", start + len(_TABLE), (len(self._rows), WIDTH)).view(
            np.ndarray
        )
        self._centre = self._table[_FIRST_WORD:].mean(axis=0, dtype=np.float64).astype(np.float32)
        self._forms: dict[str, list[int]] = defaultdict(list)
        for word, row in self._rows.items():
            if word.isalpha() and word.isascii() and len(word) > 2:
                for term in terms(word):
                    self._forms[term].append(row)

    def knows(self, term: str) -> bool:
        return term in self._forms

    def of_terms(self, known: Sequence[str]) -> np.ndarray:
        """A term's vector is the mean of those of its forms, such as "bake", "baked" and "baking"."""
        if not known:
            return np.zeros((0, WIDTH), np.float32)
        forms = [self._forms[term] for term in known]
        starts = np.cumsum([0, *map(len, forms[:-1])])
        vectors = unit(self._table[[row for each in forms for row in each]] - self._centre)
        return unit(np.add.reduceat(vectors, starts))

    def of_word(self, word: str, term: str) -> np.ndarray:
        """An unknown word is the sum of its longest pieces. One in another script has no vector."""
        if self.knows(term):
            return self.of_terms([term]).ravel()
        rows, start = [], 0
        while word.isascii() and start < len(word):
            ends = range(min(len(word), start + _LONGEST_PIECE), start, -1)
            pieces = ((end, "##" * bool(start) + word[start:end]) for end in ends)
            start, piece = next((each for each in pieces if each[1] in self._rows), (start + 1, ""))
            rows += [self._rows[piece]] if piece else []
        return unit((self._table[rows] - self._centre).sum(axis=0))


meanings = cache(Meanings)
