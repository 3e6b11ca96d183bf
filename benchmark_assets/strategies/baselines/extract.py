"""`extract`: embeddings pick the records or sentences that bear on a question."""

from collections import Counter
from dataclasses import dataclass, replace
from math import log
from pathlib import Path
from typing import Annotated

import numpy as np

from benchmark_assets.strategies.baselines.bm25 import Bm25, searchable
from benchmark_assets.strategies.baselines.dense import Embedder
from benchmark_assets.strategies.protocol import Between, Context, Count, Query, Strategy
from benchmark_assets.strategies.text.fitting import clip, cost, pieces, prose_fields, sentences
from benchmark_assets.strategies.text.ranking import best, lucene_terms
from benchmark_assets.strategies.text.words import encodable
from benchmark_tasks.data.record import Record, Store

_MOST_EMBEDDED = 5_000  # records; a larger store's candidates come from BM25 alone
_MOST_UNITS = 96
_LONGEST_SENTENCE = 96
_WORDS_WEIGHT = 0.5  # embeddings barely tell one number, date or code from another
_UNRELATED = 0.2
_GAP = "… "


@dataclass(frozen=True)
class _Unit:
    """A sentence of a record's prose, or a whole record that has none."""

    place: int
    number: int
    field: str
    text: str
    scored: str


def _units(place: int, record: Record) -> list[_Unit]:
    prose = {key: record.fields[key] for key in prose_fields(record)}
    if record.kind == "passage" and record.shown:
        heading, _, body = record.shown.partition("\n")
        named = body and heading.startswith("# ") and heading[2:] in record.name
        prose = {"": body if named else record.shown}
    parts = [
        (key, piece)
        for key, text in prose.items()
        for sentence in sentences(text)
        for piece in pieces(sentence, _LONGEST_SENTENCE)
    ]
    # A sentence often leaves its subject to the title.
    found = [_Unit(place, n, key, text, f"{record.name}: {text}") for n, (key, text) in enumerate(parts)]
    return found or [_Unit(place, 0, "", "", searchable(record))]


def _line(record: Record, units: list[_Unit], total: int) -> str:
    if len(units) == total and record.kind != "passage":
        return record.text
    said = dict.fromkeys(prose_fields(record) or [""], "")
    before = -1
    for unit in sorted(units, key=lambda unit: unit.number):
        said[unit.field] += ("" if unit.number == before + 1 else _GAP) + unit.text
        before = unit.number
    if record.shown:
        return f"[{record.id}] {record.name}: {said[''].rstrip()}"
    shorter = {key: text.rstrip() or _GAP.strip() for key, text in said.items()}
    return replace(record, fields={**record.fields, **shorter}).text


class Extract(Strategy):
    """MiniLM picks records, or sentences of prose, and stops where relevance falls off.

    It reads `candidates` records from each ranking, and keeps what scores `cutoff` times the best or more.
    """

    query_settings = ("candidates", "cutoff")

    def __init__(self, candidates: Count = 32, cutoff: Annotated[float, Between(0, 1)] = 0.8) -> None:
        self._bm25, self._depth, self._cutoff = Bm25(), candidates, cutoff

    def prepare(self, store: Store, folder: Path) -> None:
        self._bm25.prepare(store, folder)
        if 0 < store.size <= _MOST_EMBEDDED:
            np.save(folder / "vectors.npy", Embedder().embed(list(map(searchable, store.records()))))

    def open(self, store: Store, folder: Path) -> None:
        self._lines = store.path.read_bytes().splitlines()
        if self._lines:
            self._bm25.load(folder)
            self._embedder = Embedder()
            self._vectors = np.load(file) if (file := folder / "vectors.npy").exists() else None

    def _candidates(self, question: str, meaning: np.ndarray) -> dict[int, Record]:
        rankings = [self._bm25.rank(question, self._depth)]
        if self._vectors is not None:
            rankings.append(best(self._vectors @ meaning, self._depth))
        ranked = sorted((rank, place) for ranking in rankings for rank, place in enumerate(ranking))
        return {place: Record.from_json(self._lines[place]) for _, place in ranked}

    def _shared_words(self, question: str, units: list[_Unit]) -> np.ndarray:
        """The share of the question's words in each, the rarer weighing more."""
        asked, *held = map(set, lucene_terms([question, *(unit.scored for unit in units)]))
        counts = Counter(word for words in held for word in sorted(words & asked))
        weights = {word: log(1 + len(units) / count) for word, count in counts.items()}
        shared = [sum(weight for word, weight in weights.items() if word in words) for words in held]
        return np.array([each / (sum(weights.values()) or 1) for each in shared])

    def _relevant(self, question: str, meaning: np.ndarray, units: list[_Unit]) -> list[_Unit]:
        shared = self._shared_words(question, units)
        near = np.argsort(-shared, kind="stable")[: _MOST_UNITS // 2]
        # Half of the model's time goes to the best records, whether or not they share the question's words.
        read = list(dict.fromkeys([*map(int, near), *range(len(units))]))[:_MOST_UNITS]
        scores = (
            self._embedder.embed([units[n].scored for n in read]) @ meaning + _WORDS_WEIGHT * shared[read]
        )
        least = max(_UNRELATED, self._cutoff * scores.max())
        return [units[read[n]] for n in best(scores, len(read)) if scores[n] >= least]

    def select(self, query: Query) -> Context:
        question = encodable(query.question).strip()
        if not (question and self._lines):
            return Context("", examined=0)
        meaning = self._embedder.embed([question])[0]
        records = self._candidates(question, meaning)
        units = [unit for place, record in records.items() for unit in _units(place, record)]
        totals = Counter(unit.place for unit in units)
        kept: dict[int, list[_Unit]] = {}
        lines: dict[int, str] = {}
        left, first = query.token_limit, ""
        for unit in self._relevant(question, meaning, units) if units else ():
            place = unit.place
            line = _line(records[place], [*kept.get(place, ()), unit], totals[place])
            first = first or line
            if (more := cost(line) - (cost(lines[place]) if place in lines else 0)) <= left:
                kept.setdefault(place, []).append(unit)
                lines[place] = line
                left -= more
        if not lines:
            return Context(clip(first, query.token_limit), examined=len(self._lines))
        ids = tuple(records[place].id for place in lines)
        return Context("\n".join(lines.values()), ids, len(self._lines))
