"""Keeps a scenario whole and in order, in whatever state an earlier run left it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from benchmark_assets.results.validity import with_invalid_as_failed
from benchmark_assets.runner.messages import Call, Done
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.attempts import Standing
from benchmark_resources.models.gateway import stored_reply
from benchmark_tasks.data.chat import Reply, Stopped

Pending = tuple[Attempt, int]


@dataclass(frozen=True)
class Chain:
    """Attempts that share a desk, so one lane runs them in order. Most chains are one attempt.

    The `finished` ones are played again from the ledger, to bring back what they left behind.
    """

    finished: Sequence[Attempt]
    lacking: Sequence[Pending]


def standings_of(work: Workload, cell: Cell, ledger: Ledger) -> Mapping[str, Standing]:
    return with_invalid_as_failed(work.home, work.name, ledger.attempts.standings(work.name, cell.key))


def _chain(attempts: Iterable[Attempt], standings: Mapping[str, Standing], retry_failed: bool) -> Chain:
    """A stopped attempt goes on in its own round; a failed one starts afresh in the next.

    Rounds never fall along a chain. So a row from before its forerunner's retry is known to be stale.
    """
    finished: list[Attempt] = []
    lacking: list[Pending] = []
    round = 0
    for attempt in attempts:
        standing = standings.get(attempt.id)
        if standing and standing.round >= round:
            round = standing.round
            if not standing.resumable:
                if not (lacking or (retry_failed and standing.status == "error")):
                    finished.append(attempt)
                    continue
                round += 1
        lacking.append((attempt, round))
    return Chain(finished, lacking)


def chains(
    attempts: Iterable[Attempt], standings: Mapping[str, Standing], retry_failed: bool
) -> Iterator[Chain]:
    for _, together in groupby(attempts, lambda attempt: attempt.desk or attempt.id):
        if (chain := _chain(together, standings, retry_failed)).lacking:
            yield chain


def blocking(row: Mapping[str, Any]) -> Stopped | None:
    """How the rest of a chain ends, if this row left it nothing sound to go on from."""
    if row["status"] != "error" and not row["resumable"]:
        return None
    reason = f"An earlier task of its scenario did not finish: {row['reason']}"
    return Stopped(row["status"], reason, row["resumable"])


class Replay:
    """Gives a finished attempt its stored replies, and can reach no model.

    It goes by step and not by request, since a harness may put the time of day in its prompt.
    """

    def __init__(self, row: Mapping[str, Any], ledger: Ledger) -> None:
        calls = ledger.calls.owned_by(row["attempt_id"], row["round"])
        by_step = {call["step"]: call for call in calls if call["state"] == "replied"}
        self._calls = iter([by_step[step] for step in sorted(by_step)])
        self._steps_left: int = row["steps"]
        self._ending = Stopped(row["status"], row["reason"] or "")

    def ask(self, call: Call) -> Reply | Stopped:
        self._steps_left -= call.stage == "answer"
        if self._steps_left < 0 or (stored := next(self._calls, None)) is None:
            return self._ending
        return stored_reply(stored)

    def times(self, done: Done) -> tuple[None, None]:
        return None, None
