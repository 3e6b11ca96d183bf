"""The strategies that `init` proposes: all that could win on the data, for the study to race."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from math import ceil
from statistics import fmean, median

from benchmark_assets.cli.init.draft import comment, listed, setting
from benchmark_assets.home.experiment import strategies_for
from benchmark_assets.strategies.loading import FULL
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sources.source import CONTEXT_BUDGET
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.suite import Suite

WINDOW = 4096

# A small model does better with little text, and reads it sooner. Wide rows need more for a few to fit.
LEAST_BUDGET, RECORDS_IN_BUDGET = 300, 3

_SAMPLE = 200
_MOST_EMBEDDED = 50_000  # records; a CPU embeds some hundreds a second

_WEAKER = {"keyword": "`bm25` ranks the same words better", "dense": "`hybrid` includes it"}
_APART = {
    "memory_search": "it needs the `openclaw` harness",
    "agentic": "it makes up to five calls a question",
}
_NOT_FOR_CELLS = {
    "agentic": "it makes up to five calls a question, and `sql` does better on a table",
    "extract": "it is for fields of prose",
    "compressed": "a summary of a table loses its cells",
}
_PROSE_WORDS = 25

# The most tokens of data, in windows, for a strategy that has a model read all of it.
# `selected` reads it for each question, on top of the answer.
_READS_ALL = {"full": 0.8, "selected": 0.25, "compressed": 4, "files": 4, "files-free": 4}


def _sizes(records: Sequence[Record]) -> list[int]:
    """The tokens of an even sample."""
    sample = islice(records, 0, None, len(records) // _SAMPLE + 1)
    return [count_tokens(record.text) + 1 for record in sample]


def _row_tokens(records: Sequence[Record], sizes: Sequence[int]) -> float:
    """The tokens of a usual record. Of several tables, the one with the widest rows counts."""
    if not (records and records[0].row):
        return median(sizes)
    kinds = defaultdict(list)
    for record in records:
        kinds[record.kind].append(record)
    return max(median(_sizes(own)) for own in kinds.values())


def _has_prose(records: Sequence[Record]) -> bool:
    """Whether a quarter of an even sample have a field of several sentences' length."""
    sample = records[:: len(records) // _SAMPLE + 1]
    wordy = sum(any(len(text.split()) >= _PROSE_WORDS for text in each.fields.values()) for each in sample)
    return wordy * 4 > len(sample)


def _left_out(name: str, records: int, tokens: float, evidence: bool, cells: bool) -> str | None:
    """Why a strategy is not proposed. `cells` says that the data is a table of short values."""
    if cells and name in _NOT_FOR_CELLS:
        return _NOT_FOR_CELLS[name]
    if name in _READS_ALL and tokens > _READS_ALL[name] * WINDOW:
        return "a model would have to read all the data"
    if name == "hybrid" and records > _MOST_EMBEDDED:
        return "embedding so many records takes long"
    if name == "oracle" and not evidence:
        return "no task names its evidence"
    return (_WEAKER | _APART).get(name)


def candidates(suite: Suite, stores: Sequence[Sequence[Record]], evidence: bool) -> list[str]:
    """The suite's `context_budget` and `strategies`. `stores` are those at which the model answers."""
    if FULL not in (offered := strategies_for(suite.kind).paths):  # it chooses nothing, so has no budget
        return [f"strategies: {listed(suite.default_strategies)}"]
    readable = sorted(filter(None, stores), key=len)
    typical = readable[len(readable) // 2] if readable else ()
    sizes = _sizes(typical) or [0]
    cells = "sql" in offered and not _has_prose(typical)
    by_reason = defaultdict(list)
    for name in sorted(offered, key=lambda name: name == "oracle"):
        by_reason[_left_out(name, len(typical), fmean(sizes) * len(typical), evidence, cells)].append(name)
    budget = suite.context_budget
    if budget == CONTEXT_BUDGET:  # a kind with a default of its own keeps it
        budget = min(
            budget, max(LEAST_BUDGET, ceil(_row_tokens(typical, sizes) * RECORDS_IN_BUDGET / 100) * 100)
        )
    return [
        setting(f"context_budget: {budget}", "the most tokens that a strategy may hand the model"),
        f"strategies: {listed(by_reason.pop(None))}",
        *comment(
            "Left out: " + "; ".join(f"{', '.join(names)} ({why})" for why, names in by_reason.items()) + "."
        ),
    ]
