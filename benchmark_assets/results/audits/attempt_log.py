"""Reads a suite's attempts together with their calls, a few at a time."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.harnesses.prompting import Prompts
from benchmark_assets.home.experiment import Experiment
from benchmark_assets.results.audits.recorded import Call, RecordedAttempt
from benchmark_assets.results.parquet import Row, read_rows
from benchmark_assets.results.views import Connection, stream
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.task import Task

_OF_ATTEMPTS = """attempt_id, round, finished_at, cell, model, strategy, harness, device, task_id, scale,
    repeat, question, status, reply, tools, history, context_sha256, store_sha256, harness_account,
    token_allowance, prompt_tokens, completion_tokens, judge_sha256, preparation_id, verdict_id,
    scenario, answered_by, strategy_answer, task_type, calls"""
_WHOSE = ("owner", "round", "state")
_OF_CALLS = (
    *_WHOSE,
    *("stage", "model", "request", "sent", "reply", "tool_calls", "served_model", "structured"),
    *("prompt_tokens", "completion_tokens", "counted_tokens"),
)


class AttemptLog:
    def __init__(self, experiment: Experiment, connection: Connection, suite: str) -> None:
        self._study, self._home = experiment.study, experiment.home
        self._connection, self._suite, self._folder = connection, suite, experiment.home.suite(suite)
        self.context = lru_cache(32)(self._context)
        self._prompt = lru_cache(1024)(self._prompt_of)

    def _context(self, sha256: str | None) -> str | None:
        file = self._home.context(sha256 or "")
        return file.read_bytes().decode() if sha256 and file.exists() else None

    @cached_property
    def stores(self) -> dict[str, Store]:
        entries = self._folder.manifest().stores if self._folder.is_built() else ()
        return {entry.sha256: self._folder.store(entry) for entry in entries}

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        return {task.id: task for task in self._folder.tasks(self._folder.manifest())}

    @cached_property
    def _prompts(self) -> Prompts:
        """The prompts as they were. By a later wording, sound attempts would seem to hold extra text."""
        kind, kept = self._study.suites[self._suite].kind, self._folder.prompts
        if kept.exists():
            return Prompts(None, kind, json.loads(kept.read_bytes()))
        return Prompts(self._study.prompts, kind)

    def _prompt_of(self, task_id: str, question: str) -> Prompt | None:
        task = self._tasks.get(task_id)
        return self._prompts.of(task) if task and task.question == question else None

    def _recorded(self, row: Row, calls: list[Call]) -> RecordedAttempt:
        context, model = self.context(row["context_sha256"]), self._study.models.get(row["model"])
        return RecordedAttempt(row, calls, context, self._prompt(row["task_id"], row["question"]), model)

    def _replies(self, cell: str, columns: tuple[str, ...]) -> Iterator[Row]:
        found = read_rows(self._home.partition("calls", self._suite, cell), columns)
        return (call for call in found if call["state"] == "replied")

    def cells(self) -> list[str]:
        sql = "select distinct cell from stored.current where suite = ? order by cell"
        return [cell for [cell] in self._connection.execute(sql, [self._suite]).fetchall()]

    def attempts(self, cell: str) -> Iterator[RecordedAttempt]:
        """A cell's attempts, in the order in which they ended. Only the calls of those under way are held."""
        sql = f"select {_OF_ATTEMPTS} from stored.current where suite = ? and cell = ?"
        rows = {
            (row["attempt_id"], row["round"]): row for row in stream(self._connection, sql, self._suite, cell)
        }
        expected = Counter((call["owner"], call["round"]) for call in self._replies(cell, _WHOSE))
        under_way = defaultdict(list)
        for call in self._replies(cell, _OF_CALLS):
            if (key := (call["owner"], call["round"])) in rows:
                under_way[key].append(Call(call))
                if len(under_way[key]) == expected[key]:
                    yield self._recorded(rows.pop(key), under_way.pop(key))
        yield from (self._recorded(row, []) for row in rows.values())

    def shared_calls(self) -> Iterator[Call]:
        """The calls that prepared or judged, on which many attempts may rest, from their latest round."""
        sql = """select * exclude (received) from calls
            where stage in ('prepare', 'judge') and state = 'replied' and (owner, round) in (
                select (owner, max(round)) from calls where owner in (
                    select unnest([preparation_id, verdict_id]) from stored.current where suite = ?
                ) group by owner
            )"""
        return map(Call, stream(self._connection, sql, self._suite))
