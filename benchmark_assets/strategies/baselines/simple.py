"""The baselines that need no index and no model."""

import re
from itertools import count, islice
from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Count, Query, Strategy
from benchmark_assets.strategies.text.fitting import filled
from benchmark_tasks.data.record import Store


class Nothing(Strategy):
    """The floor: what the model gets right with no data."""

    def select(self, query: Query) -> Context:
        return Context("", examined=0)


class Full(Strategy):
    """Every record, whatever the context budget."""

    def open(self, store: Store, folder: Path) -> None:
        self._everything = Context.of(store.records(), examined=store.size)

    def select(self, query: Query) -> Context:
        return self._everything


class Oracle(Strategy):
    """The ceiling: exactly the task's evidence, whatever the context budget. It cannot be deployed."""

    needs = frozenset({"evidence"})

    def open(self, store: Store, folder: Path) -> None:
        self._by_id = {record.id: record for record in store.records()}

    def select(self, query: Query) -> Context:
        return Context.of((self._by_id[key] for key in query.evidence), examined=len(query.evidence))


class Recent(Strategy):
    """The latest whole turns that fit, as a chat window that scrolls keeps them. At most `turns` of them."""

    query_settings = ("turns",)

    def __init__(self, turns: Count | None = None) -> None:
        self._most = turns

    def open(self, store: Store, folder: Path) -> None:
        self._turns = list(store.records())
        # A conversation that is taken up again keeps its place, so the last line need not be the latest.
        by_time = sorted(self._turns, key=lambda turn: (turn.updated, turn.fields.get("time", "")))
        self._latest_first = by_time[::-1][: self._most]

    def select(self, query: Query) -> Context:
        kept = set(Context.of(self._latest_first, query.token_limit).record_ids)
        return Context.of((turn for turn in self._turns if turn.id in kept), examined=len(kept))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


class Keyword(Strategy):
    """The baseline, kept plain on purpose: records ranked by how many words they share with the question."""

    query_settings = ("top_k",)

    def __init__(self, top_k: Count | None = None) -> None:
        self._top_k = top_k

    def open(self, store: Store, folder: Path) -> None:
        self._records = [(record, _words(record.text)) for record in store.records()]

    def select(self, query: Query) -> Context:
        asked = _words(query.question)
        scored = [(shared, record) for record, words in self._records if (shared := len(asked & words))]
        scored.sort(key=lambda pair: -pair[0])
        best = (record for _, record in scored[: self._top_k])
        return filled(best, query.token_limit, examined=len(self._records))


RECORDS_A_FILE = 200


class MemorySearch(Strategy):
    """Hands over nothing. The store becomes OpenClaw's memory files, which the model searches for itself."""

    needs = frozenset({"openclaw"})

    def prepare(self, store: Store, folder: Path) -> None:
        (folder / "memory").mkdir()
        records = store.records()
        for number in count(1):
            if not (texts := [record.text for record in islice(records, RECORDS_A_FILE)]):
                break
            (folder / "memory" / f"part-{number}.md").write_bytes("\n\n".join(texts).encode() + b"\n")

    def select(self, query: Query) -> Context:
        return Context("", derived=True, granted=("memory_search", "memory_get"))
