"""Which searches lose by what they retrieve, before a model is asked.

It supposes that a model answers no better from less of the evidence, or from the same amid far more text.
That is no proof, so a pick is never sure while a cell that was weeded out has not answered.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmark_assets.results.advice.choice import ROUNDING
from benchmark_assets.results.advice.costs import apart
from benchmark_assets.results.statistics import difference
from benchmark_assets.results.views import Connection
from benchmark_tasks.suites.variants import base_of

# Those that only choose text. Any other strategy, and any plug-in, may work its answers out.
SEARCHES = frozenset({"keyword", "bm25", "dense", "hybrid", "extract", "lookup", "rerank", "recent"})

LEAST_TASKS = 12
LEAST_TOLD = 0.75  # the share of trials in which it can be told whether a context served
FAR_MORE_TOKENS = 2

# Either measure alone is unfair to some: a sentence may hold the answer, and rows may add up to it.
_RETRIEVED = """
    select strategy, cluster, task_id, scale, greatest(recall_all, answer_delivered), tokens_injected, seconds
    from retrieval where suite = ? and list_contains(?, task_id) and list_contains(?, scale)"""

Trial = tuple[str, str, int]  # a cluster, a task and a scale


@dataclass(frozen=True)
class Retrieval:
    """A strategy's mean tokens and seconds, and for each trial whether the evidence or the answer arrived."""

    tokens: float
    seconds: float
    served: Mapping[Trial, bool | None]


def retrievals(
    connection: Connection, suite: str, tasks: Collection[str], scales: Collection[int]
) -> dict[str, Retrieval]:
    """Those of the strategies that gave a context for every one of the tasks."""
    found = defaultdict(list)
    for strategy, *row in connection.execute(_RETRIEVED, [suite, list(tasks), list(scales)]).fetchall():
        found[strategy].append(row)
    return {
        strategy: Retrieval(
            fmean(tokens for *_, tokens, _ in own),
            fmean(seconds or 0 for *_, seconds in own),
            {(cluster, task, scale): served for cluster, task, scale, served, *_ in own},
        )
        for strategy, own in found.items()
        if len({task for _, task, *_ in own}) == len(tasks)
        and all(tokens is not None for *_, tokens, _ in own)
    }


def _loses(own: Retrieval, rival: Retrieval, margin: float, rivals: int) -> bool:
    told = [trial for trial, served in own.served.items() if None not in (served, rival.served.get(trial))]
    tasks = len({task for _, task, _ in told})
    if tasks < LEAST_TASKS or len(told) < LEAST_TOLD * len(own.served):
        return False
    clusters = defaultdict[str, list[int]](lambda: [0, 0, 0])
    for trial in told:
        counts, mine, theirs = clusters[trial[0]], bool(own.served[trial]), bool(rival.served[trial])
        counts[:] = counts[0] + (theirs > mine), counts[1] + (mine > theirs), counts[2] + 1
    lead = difference(list(clusters.values()), tasks, rivals)
    if lead.low > margin:
        return not apart("tokens", own.tokens, rival.tokens)  # a small model drowns in a longer context
    return (
        lead.lost <= margin / 2 * lead.pairs + ROUNDING  # the other half is for the model's luck
        and own.tokens >= FAR_MORE_TOKENS * rival.tokens
        and not apart("seconds", own.seconds, rival.seconds)
        and 2 * sum(bool(rival.served[trial]) for trial in told) >= len(told)
    )


def weeded(field: Mapping[str, Retrieval], margin: float, witnesses: Sequence[str]) -> dict[str, str]:
    """The searches that lose, each with the first of the `witnesses` that beats it and is itself unbeaten.

    One loses to a rival that serves clearly more trials in no more tokens. It also loses to one that serves
    most trials, and all of its own but for half the margin, in half the tokens and no more time.
    """
    searches = [name for name in field if base_of(name) in SEARCHES]
    beaten_by = {
        name: [
            rival
            for rival in witnesses
            if rival in searches and rival != name
            if _loses(field[name], field[rival], margin, len(searches) - 1)
        ]
        for name in searches
    }
    unbeaten = {name: [rival for rival in by if not beaten_by[rival]] for name, by in beaten_by.items()}
    return {name: by[0] for name, by in unbeaten.items() if by}


def why_weeded(field: Mapping[str, Retrieval], name: str, rival: str) -> str:
    def did(own: Retrieval) -> str:
        told = [served for served in own.served.values() if served is not None]
        return f"{sum(told):,} times of {len(told):,} in {own.tokens:,.0f} tokens"

    return f"it delivered the evidence or the answer {did(field[name])}, and `{rival}` {did(field[rival])}"
