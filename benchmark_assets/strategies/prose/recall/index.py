"""Each conversation is read once, into a piece. A store's index is its pieces, joined."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmark_assets.strategies.pieces import Pieces
from benchmark_assets.strategies.prose.recall import english
from benchmark_assets.strategies.prose.recall.dates import dates_in
from benchmark_assets.strategies.prose.recall.meanings import meanings
from benchmark_assets.strategies.text.fitting import cost
from benchmark_assets.strategies.text.ranking import idf, saturated
from benchmark_assets.strategies.text.transcript import is_dated, spoken
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.record import Store

Said = Sequence[tuple[str, str]]  # each turn's speaker, and its `speaker: text`

_TRAITS = ("tokens", "fresh", "deeds", "time", "amount", "asks")
_ASSISTANTS = frozenset(("assistant", "ai", "bot", "chatbot", "model", "gpt", "chatgpt"))
_LENGTH = 0.5  # BM25's b
_OPENING, _ENDING = 1500, 120  # the characters in which cues are looked for
_TURNS_AT_ONCE = 4096


def piece(conversation: Said) -> bytes:
    """Each turn's terms, and its `_TRAITS`. `fresh` is the share of its terms that are new to the talk."""
    turns, seen = [], set[str]()
    for speaker, line in conversation:
        text = line.removeprefix(f"{speaker}: ")
        counts = Counter(terms(text))
        own = "" if speaker.casefold() in _ASSISTANTS else text[:_OPENING]
        traits = (
            cost(line),
            len(counts.keys() - seen) / (len(counts) + 3),
            len(english.DEED.findall(own)),
            bool(english.TIME.search(own)),
            bool(english.AMOUNT.search(own)),
            any(mark in text[-_ENDING:] for mark in "?\uff1f\u061f")
            or (len(text) <= _ENDING and bool(english.ASKS.match(text))),
        )
        turns.append((counts, traits))
        seen.update(counts)
    return json.dumps(turns).encode()


def build(store: Store, folder: Path, pieces: Pieces) -> None:
    records = list(store.records())
    groups = [list(turns) for _, turns in groupby(records, lambda turn: turn.fields.get("conversation"))]
    columns: dict[str, int] = {}
    held, counts, traits = [], [], []
    for made in pieces.of(([(turn.name, spoken(turn)) for turn in turns] for turns in groups), piece):
        for own, more in json.loads(made):
            held.append(np.array([columns.setdefault(term, len(columns)) for term in own], np.int32))
            counts.append(np.array(list(own.values()), np.float32))
            traits.append(more)
    rows = np.cumsum([0, *map(len, held)])
    matrix = sparse.csr_array((np.concatenate(counts), np.concatenate(held), rows), (len(held), len(columns)))
    sparse.save_npz(folder / "counts.npz", matrix.tocsc(), compressed=False)
    speakers = {name: at for at, name in enumerate(dict.fromkeys(turn.name for turn in records))}
    (folder / "names.json").write_text(json.dumps([list(columns), list(speakers)]))
    told = [
        (place, span.first.toordinal(), span.last.toordinal())
        for place, turn in enumerate(records)
        for each in dates_in(turn)
        for span in each.meanings
    ]
    np.savez(
        folder / "turns.npz",
        told=np.array(told, int).reshape(-1, 3),
        traits=np.array(traits, float).T,
        speaker=[speakers[turn.name] for turn in records],
        day=[date.fromisoformat(turn.updated).toordinal() if is_dated(turn) else 0 for turn in records],
        conversation=[at for at, turns in enumerate(groups) for _ in turns],
    )


class Index:
    """Its arrays have an entry for each turn, or for each term."""

    def __init__(self, folder: Path) -> None:
        listed, self.speakers = json.loads((folder / "names.json").read_bytes())
        self.columns: dict[str, int] = {term: at for at, term in enumerate(listed)}
        with np.load(folder / "turns.npz") as turns:
            self.traits: dict[str, np.ndarray] = dict(zip(_TRAITS, turns["traits"], strict=True))
            self.speaker, self.day, self.conversation = turns["speaker"], turns["day"], turns["conversation"]
            self.told = turns["told"]  # for each date that is told of: its turn, first day and last day
        self.size = len(self.day)
        self.starts = np.flatnonzero(np.diff(self.conversation, prepend=-1))
        self.assistant = np.array([name.casefold() in _ASSISTANTS for name in self.speakers])[self.speaker]
        self._counts = sparse.csc_array(sparse.load_npz(folder / "counts.npz"))
        self.rarity = idf(np.diff(self._counts.indptr), self.size)
        # An assistant says far more than a person, so each is long or short among its own.
        lengths = np.bincount(self._counts.indices, self._counts.data, self.size).astype(float)
        for side in (self.assistant, ~self.assistant):
            lengths[side] /= max(1, lengths[side].sum()) / max(1, side.sum())
        self._lengths = lengths
        self.known = np.array([at for at, term in enumerate(listed) if meanings().knows(term)], int)
        self.vectors = meanings().of_terms([listed[at] for at in self.known])
        self._weighted = sparse.csr_array(self._counts[:, self.known])
        self._weighted.data = self.rarity[self.known][self._weighted.indices].astype(np.float32)
        sums = (
            self._weighted[at : at + _TURNS_AT_ONCE] @ self.vectors
            for at in range(0, self.size, _TURNS_AT_ONCE)
        )
        self._norms = np.concatenate([np.linalg.norm(each, axis=1) for each in sums]) + 1e-9

    def holding(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The turns that hold a term, and how strongly: about 1 for once."""
        span = slice(*self._counts.indptr[column : column + 2])
        turns, counts = self._counts.indices[span], self._counts.data[span]
        return turns, saturated(counts, self._lengths[turns], _LENGTH)

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        """With each turn's word vectors, summed by rarity."""
        found: np.ndarray = self._weighted @ (self.vectors @ vector) / self._norms
        return found

    def shifted(self, values: np.ndarray, back: int) -> np.ndarray:
        """For each turn, the value of the one so far back in its conversation, else 0."""
        places = np.arange(self.size) - back
        nearest = places.clip(0, self.size - 1)
        inside = (places == nearest) & (self.conversation[nearest] == self.conversation)
        moved: np.ndarray = values[nearest] * inside
        return moved
