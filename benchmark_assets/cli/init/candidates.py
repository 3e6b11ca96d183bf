"""The strategies that `init` proposes: a few strong and unlike rivals, so that the first run is short."""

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
_MOST_EMBEDDED = 2000  # records; a CPU embeds about a hundred a second
_PROSE_WORDS = 25

# The most tokens of data for `full`. On a table the default model reads slowly, and to little effect.
_MOST_FULL, _MOST_FULL_OF_CELLS = 0.8 * WINDOW, 0.25 * WINDOW

_SLOW = "slow, as a model reads all the data"
_NEVER_FIRST = {
    **dict.fromkeys(("selected", "compressed", "files", "files-free"), _SLOW),
    **dict.fromkeys(("keyword", "recent", "extract"), "weaker searches"),
    "dense": "part of `hybrid`",
    "agentic": "up to five calls a question",
    "memory_search": "it needs the `openclaw` harness",
    "oracle": "never a pick; with `evidence`, it shows what the model can do at best",
}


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


def _left_out(kind: str, records: int, tokens: float, cells: bool, default_model: bool) -> dict[str, str]:
    """Why each strategy is not proposed.

    `records` are those of all stores, and `tokens` of a usual one. `cells` says that its values are short.
    """
    reasons, in_auto = dict(_NEVER_FIRST), "part of `auto`"
    if tokens > (_MOST_FULL_OF_CELLS if cells and default_model else _MOST_FULL):
        reasons[FULL] = _SLOW
    if cells or records > _MOST_EMBEDDED:
        reasons["hybrid"] = "it first embeds every record"
    else:
        reasons["bm25"] = "part of `hybrid`"
    if kind != "series":  # where the rules alone have done best
        reasons["rules"] = in_auto
    if default_model:
        reasons["sql"] = in_auto
    if cells:
        reasons["lookup"] = in_auto
    return reasons


def candidates(suite: Suite, stores: Sequence[Sequence[Record]], default_model: bool) -> list[str]:
    """The suite's `context_budget` and `strategies`. `stores` are those at which the model answers."""
    if FULL not in (offered := strategies_for(suite.kind).paths):  # it chooses nothing, so has no budget
        return [f"strategies: {listed(suite.default_strategies)}"]
    readable = sorted(filter(None, stores), key=len)
    typical = readable[len(readable) // 2] if readable else ()
    sizes = _sizes(typical) or [0]
    cells = "sql" in offered and not _has_prose(typical)
    records, tokens = sum(map(len, readable)), fmean(sizes) * len(typical)
    reasons = _left_out(suite.kind, records, tokens, cells, default_model)
    by_reason = defaultdict(list)
    for name in offered:
        by_reason[reasons.get(name)].append(name)
    budget = suite.context_budget
    if budget == CONTEXT_BUDGET:  # a kind with a default of its own keeps it
        budget = min(
            budget, max(LEAST_BUDGET, ceil(_row_tokens(typical, sizes) * RECORDS_IN_BUDGET / 100) * 100)
        )
    return [
        setting(f"context_budget: {budget}", "the most tokens that a strategy may hand the model"),
        f"strategies: {listed(by_reason.pop(None))}",
        *comment(
            "Others that you can add: "
            + "; ".join(f"{', '.join(names)} ({why})" for why, names in by_reason.items())
            + "."
        ),
    ]
