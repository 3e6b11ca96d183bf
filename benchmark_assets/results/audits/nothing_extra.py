"""Under `none`, no data reached the model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from benchmark_assets.results.audits.additions import RUN, AddedLines, worded, words_of
from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown
from benchmark_assets.results.audits.recorded import RecordedAttempt
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.variants import base_of

FEWEST_WORDS = 3


def _marks(record: Record) -> Iterator[list[str]]:
    """Runs of words that would show the record: from its text, and its values without their labels."""
    words = words_of(record.text)
    yield from (words[at : at + RUN] for at in range(0, max(1, len(words) - RUN + 1), RUN // 2))
    if record.fields:
        yield words_of(" ".join([record.name, *record.fields.values()]))[:RUN]
        yield words_of(f"{record.id} {record.name}")


class NothingExtra:
    """Looks for the data in `none`'s requests. What the task itself names or quotes is no leak."""

    def __init__(self, stores: Mapping[str, Store]) -> None:
        self._stores = stores
        self._added: dict[str, AddedLines] = defaultdict(AddedLines)
        self._own: dict[int, str] = {}

    def see(self, key: int, attempt: RecordedAttempt) -> Finding | None:
        row = attempt.row
        if base_of(row["strategy"]) != "none" or not attempt.answers:
            return None
        if attempt.context:
            return failed("`none` handed over a context.")
        if attempt.added:
            store = self._stores.get(row["store_sha256"])
            if not (store and store.path.exists()):
                return unknown("The store is no longer in the home, so its text cannot be looked for.")
            self._added[store.sha256].add(key, row["finished_at"], attempt.added)
            self._own[key] = worded("\n".join(attempt.own_words))
        return PASSED

    def findings(self) -> Iterator[tuple[int, Finding]]:
        for sha256, added in self._added.items():
            for record in self._stores[sha256].records():
                for mark in (mark for mark in _marks(record) if len(mark) >= FEWEST_WORDS):
                    for key in (key for line in added.holding(mark) for key in line.holders):
                        if key in self._own and f" {' '.join(mark)} " not in self._own[key]:
                            del self._own[key]
                            yield key, failed(f"Under `none`, the model was sent text of `{record.id}`.")
