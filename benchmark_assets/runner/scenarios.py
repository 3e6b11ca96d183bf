"""Works out which attempts are due, and keeps a scenario whole and in order however a run left it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from benchmark_assets.results.validity import invalid_attempts
from benchmark_assets.runner.messages import Call, Done
from benchmark_assets.runner.reuse import measured_before
from benchmark_assets.runner.workload import Attempt, Part, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.attempts import Standing
from benchmark_resources.models.gateway import stored_reply
from benchmark_tasks.data.chat import Reply, Stopped


class Due(NamedTuple):
    """An attempt to run. If it is `anew`, it reuses no reply."""

    attempt: Attempt
    round: int
    anew: bool


@dataclass(frozen=True)
class Remainder:
    """What is left of the attempts that share a workspace, which one lane runs in order. Mostly just one.

    The `finished` ones are played again from the ledger, to bring back what they left behind.
    """

    finished: Sequence[Attempt]
    due: Sequence[Due]


def left_of(
    attempts: Iterable[Attempt], standings: Mapping[str, Standing], redo: Set[str], recheck: Set[str]
) -> Remainder:
    """A stopped attempt goes on in its own round; one to `redo` or `recheck` starts in the next.

    Rounds never fall along a scenario. So a row from before its forerunner's retry is known to be stale.
    """
    finished: list[Attempt] = []
    due: list[Due] = []
    round = 0
    for attempt in attempts:
        standing = standings.get(attempt.id)
        anew = attempt.id in redo or bool(due and due[-1].anew) or bool(standing and standing.round < round)
        if standing and standing.round >= round:
            round = standing.round
            if not (standing.resumable or due or anew or attempt.id in recheck):
                finished.append(attempt)
                continue
            round += attempt.id in redo or not standing.resumable
        due.append(Due(attempt, round, anew))
    return Remainder(finished, due)


def due_in(
    work: Workload, cell: Cell, ledger: Ledger, limit: Part, retry_failed: bool
) -> Iterator[Remainder]:
    """Those with no result, those to ask again, and all of a plug-in's, which may now select otherwise."""
    standings, invalid = (
        ledger.attempts.standings(work.name, cell.key),
        invalid_attempts(work.home, work.name),
    )
    ended = {key: each for key, each in standings.items() if not each.resumable}
    valid = {key for key, each in ended.items() if (each.kept or (key, each.round)) not in invalid}
    redo = measured_before(work, cell, ledger)
    if retry_failed:
        redo |= {key for key, each in ended.items() if each.status == "error" or key not in valid}
    recheck = valid if cell.base in work.study.plugins else set()
    for _, together in groupby(work.attempts(cell, limit), lambda each: each.workspace or each.id):
        if (left := left_of(together, standings, redo, recheck)).due:
            yield left


def blocking(row: Mapping[str, Any]) -> Stopped | None:
    """How the rest of a scenario ends, if this row left it nothing sound to go on from."""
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
