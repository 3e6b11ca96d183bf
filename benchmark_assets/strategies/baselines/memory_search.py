from itertools import count, islice
from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.record import Store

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
