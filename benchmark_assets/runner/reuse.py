"""Finds the earlier results that an attempt may reuse: those of the same task, scale, repeat and cell.

An attempt whose requests are all as before keeps its ID, time, memory and cost, and adds no row. One that
reuses only some is a new attempt, whose reused calls are listed under it at no charge. The replies of an
invalid attempt are never reused.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

from benchmark_assets.harnesses.programs import program_digest
from benchmark_assets.results.contract import Placement, Preparation, Speed, Spending
from benchmark_assets.results.parquet import Row
from benchmark_assets.results.validity import invalid_attempts
from benchmark_assets.runner.identity import models_of
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.stored_replies import Call, StoredReplies, origin
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.files import digest
from benchmark_tasks.suites.folder import StoreEntry

# Of one attempt. A source that changes daily would otherwise make each run slower than the last.
MOST_VERSIONS = 20

_MEASURED = (
    *("attempt_id", "round", "finished_at", "trace_id", "status", "reason", "resumable", "reply"),
    *("seconds", "step_seconds", "cpu_seconds", "peak_rss_mb", "harness_account"),
    *(column.name for part in (Speed, Placement, Spending) for column in fields(part)),
)
_PREPARED = ("preparation_id", *(column.name for column in fields(Preparation)))


def measured_before(work: Workload, cell: Cell, ledger: Ledger) -> set[str]:
    """The attempts that `--fresh` has yet to measure again."""
    entries = ledger.attempts.entries(work.name, cell.key) if work.run.fresh_since else ()
    ended = {entry["attempt_id"]: json.loads(entry["row"])["finished_at"] for entry in entries}
    return {key for key, moment in ended.items() if moment < work.run.fresh_since}


@dataclass(frozen=True, slots=True)
class _Entry:
    """What is held in memory of a row of the ledger. `key` is the ID that it was recorded for."""

    number: int
    key: str
    owner: tuple[str, int]
    conditions: Mapping[str, str]
    anew: bool
    finished_at: str
    preparation_id: str | None


@dataclass(frozen=True)
class Result:
    """An earlier result with its calls. `same_inputs` covers the store, the prompt and any program."""

    row: Row
    calls: Sequence[Call]
    same_inputs: bool

    def is_repeated_by(self, row: Row, replies: Sequence[int]) -> bool:
        """Whether a new row, made of nothing but the stored `replies`, only tells this result again."""
        own = [origin(call) for call in self.calls if call["state"] == "replied"]
        same = ["context_sha256", "resumable", *([] if own else ["store_sha256"])]
        # That a prompt did not fit may be known only to a server, which is not asked again.
        unfit = self.row["status"] == "does_not_fit" and row["status"] != "error"
        same += [] if own and unfit else ["status", "reply"]
        return not row["resumable"] and own == replies and all(self.row.get(key) == row[key] for key in same)


@dataclass(frozen=True)
class Earlier:
    """An attempt's earlier results, newest first. `current` is the row that its ID now stands for, if any."""

    anew: bool
    results: Sequence[Result] = ()
    current: Row | None = None
    calls: Sequence[Call] = ()

    def replies(self) -> StoredReplies:
        """A request that failed last time fails again unsent, since only `--retry-failed` retries."""
        refused = {}
        for last in self.results[:1]:
            if last.calls and last.calls[-1]["state"] != "replied" and not last.row["resumable"]:
                refused[last.calls[-1]["request"]] = Stopped(last.row["status"], last.row["reason"] or "")
        return StoredReplies(self.calls, refused)

    def selected(self, context_sha256: str, tools: Sequence[str]) -> Row | None:
        """The result that had these same inputs and this same context."""
        rows = (each.row for each in self.results if each.same_inputs and not each.row["resumable"])
        return next(
            (row for row in rows if (row["context_sha256"], row["tools"]) == (context_sha256, tools)), None
        )

    def kept(self, attempt: Attempt, row: Row, replies: Sequence[int]) -> Row | None:
        """The row with the identity and measurements of the result that it repeats, if there is one."""
        if not (old := next((each.row for each in self.results if each.is_repeated_by(row, replies)), None)):
            return None
        names = [*_MEASURED, *(_PREPARED if old["store_sha256"] == row["store_sha256"] else ())]
        names += [] if attempt.history else ["history"]
        return {**row, **{name: old.get(name) for name in names}}


class Archive:
    """A cell's rows in the ledger. It looks up what an attempt may reuse, and records how it ended."""

    def __init__(self, work: Workload, cell: Cell, ledger: Ledger, retry_failed: bool) -> None:
        self._work, self._cell, self._ledger, self._retry_failed = work, cell, ledger, retry_failed
        self._models = models_of(work.study, cell, work.calls_selector(cell.strategy))
        self._command = digest(program_digest(work.study.commands.get(cell.harness, ())))
        # What we hand to an outside program cannot be told from its requests, if they hold the time of day.
        self._ours = work.harness(cell).starts_programs and source_digest("benchmark_assets.harnesses")
        self._invalid = invalid_attempts(work.home, work.name)
        self._entries = self._read()

    def _read(self) -> Mapping[tuple[str, int, int], list[_Entry]]:
        found = defaultdict(list)
        for entry in self._ledger.attempts.entries(self._work.name, self._cell.key):
            row, conditions = json.loads(entry["row"]), json.loads(entry["conditions"] or "{}")
            owner, when = (row["attempt_id"], row["round"]), row["finished_at"]
            found[row["task_id"], row["scale"], row["repeat"]].append(
                _Entry(
                    entry["id"],
                    entry["attempt_id"],
                    owner,
                    conditions,
                    entry["anew"],
                    when,
                    row.get("preparation_id"),
                )
            )
        return found

    def _conditions(self, attempt: Attempt) -> dict[str, str]:
        return {**self._models, "command": self._command, "inputs": digest([attempt.inputs, self._ours])}

    def _usable(self, task_id: str, scale: int, repeat: int) -> Iterator[_Entry]:
        """Newest first, back to one that is invalid or that was asked for anew."""
        seen = set[tuple[str, int]]()
        for entry in reversed(self._entries.get((task_id, scale, repeat), [])):
            if entry.owner in self._invalid or entry.finished_at < self._work.run.fresh_since:
                return
            if entry.owner not in seen and len(seen) < MOST_VERSIONS:
                seen.add(entry.owner)
                yield entry
            if entry.anew and entry.conditions.get("answer") == self._models["answer"]:
                return

    def earlier(self, attempt: Attempt, anew: bool) -> Earlier:
        place, now = (attempt.task.id, attempt.store.scale, attempt.repeat), self._conditions(attempt)
        results, calls = list[Result](), list[Call]()
        for entry in () if anew else self._usable(*place):
            if not (
                stages := [key for key, same in self._models.items() if entry.conditions.get(key) == same]
            ):
                continue
            row = self._ledger.attempts.row_of(entry.number)
            if self._retry_failed and not results and row["status"] == "error" and not row["resumable"]:
                return Earlier(anew=True)
            # The allowance bounds each reply. Other code may well fit the memory that this did not.
            over_ram = row.get("exceeded") == "ram" and entry.key != attempt.id
            if row["token_allowance"] == attempt.allowance and not over_ram:
                own = self._ledger.calls.owned_by(*entry.owner)
                calls += [call for call in own if call["stage"] in stages]
                # An edited command's own time and memory are measured again, on the stored replies.
                same_command = entry.conditions.get("command", self._command) == self._command
                if same_command and len(stages) == len(self._models):
                    results.append(Result(row, own, entry.conditions == now))
        current = self._ledger.attempts.latest([attempt.id]).get(attempt.id) if results else None
        return Earlier(anew or bool(self._work.run.fresh_since), results, current, calls)

    def preparations(self, store: StoreEntry) -> list[str]:
        """The IDs of the same selector's earlier preparations for a store's tasks."""
        entries = (
            each for task in self._work.tasks_of(store) for each in self._usable(task.id, store.scale, 0)
        )
        same = (each for each in entries if each.conditions.get("select", "") == self._models.get("select"))
        return list(dict.fromkeys(each.preparation_id for each in same if each.preparation_id))

    def record(self, attempt: Attempt, round: int, earlier: Earlier, row: Row) -> None:
        """Adds nothing if the attempt already stands for this very row."""
        if row == earlier.current:
            return
        kept = any(row["finished_at"] == each.row["finished_at"] for each in earlier.results)
        self._ledger.attempts.add(
            row,
            attempt_id=attempt.id,
            round=round,
            conditions=json.dumps(self._conditions(attempt)),
            anew=earlier.anew,
            kept_id=row["attempt_id"] if kept else None,
            kept_round=row["round"] if kept else None,
        )
