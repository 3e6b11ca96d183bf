"""What a home has measured, keyed so that another home's trials of the same tasks can be found."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import duckdb
from pydantic import ValidationError

from benchmark_assets.home.folder import Home
from benchmark_assets.results.advice.costs import costs_of
from benchmark_assets.results.views import Connection, results_of, rows, stream
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.task import Task

ANSWERS, RETRIEVAL = "answers", "retrieval"

_PROGRESS = """
    select stage, key, planned, measured, coalesce(waiting, 0) as waiting, coalesce(invalid, 0) as invalid,
        key in (select cell from dropped where suite = $1) as dropped
    from coverage left join (
        select cell as key, count(*) filter (not valid) as invalid,
            count(*) filter (valid and (resumable or judge_stop is not null)) as waiting
        from stored.current where suite = $1 group by cell
    ) using (key)
    where suite = $1 and stage <> 'verdicts' order by stage, key"""
_TRIALS = """
    select 'answers' as stage, cell as key, task_id, scale, repeat, correct as first, null as second,
        left(coalesce(reply, status || coalesce(': ' || reason, '')), 1000) as said,
        status = 'error' and stored.is_fault(coalesce(reason, '')) as crashed
    from stored.valid where suite = $1 and not resumable
    union all
    select 'retrieval', strategy, task_id, scale, 0, recall_all, answer_delivered, left(error, 1000),
        coalesce(stored.is_fault(error), false)
    from retrieval where suite = $1
    order by all"""
_RETRIEVAL_TIMES = "select strategy, median(seconds) from retrieval where suite = ? group by all"


class Subject(NamedTuple):
    """What gets a verdict: a cell's answers, or what a strategy retrieved."""

    suite: str
    stage: str
    key: str

    @property
    def axes(self) -> dict[str, str]:
        own = vars(Cell.from_key(self.key)) if self.stage == ANSWERS else {"strategy": self.key}
        return {"suite": self.suite, **own}

    @property
    def strategy(self) -> str:
        return self.axes["strategy"]

    @property
    def name(self) -> str:
        return self.key if self.stage == ANSWERS else f"{self.key} (retrieval)"


class TrialKey(NamedTuple):
    task: Hashable
    scale: int
    repeat: int


@dataclass(frozen=True)
class Trial:
    """One task, at one scale, in one repeat. `said` is the reply, or what went wrong.

    `marks` say whether it went well, best measure first: for an answer its grade, and for a context whether
    it held all the evidence, then whether it held the answer.
    """

    task: Task
    marks: tuple[bool | None, bool | None]
    said: str | None
    crashed: bool = False

    @property
    def right(self) -> bool | None:
        return next((mark for mark in self.marks if mark is not None), None)


@dataclass(frozen=True)
class Measurement:
    """A subject's trials, and its counts of attempts. The next run takes up those that are `waiting`."""

    planned: int
    measured: int
    waiting: int = 0
    invalid: int = 0
    dropped: bool = False
    trials: Mapping[TrialKey, Trial] = field(default_factory=dict)
    asked: frozenset[Hashable] = frozenset()
    latency: float | None = None
    usd: float | None = None

    @property
    def scored(self) -> dict[TrialKey, Trial]:
        return {key: trial for key, trial in self.trials.items() if trial.right is not None}

    @property
    def crashes(self) -> dict[TrialKey, Trial]:
        """The trials that ended in an error, unless a question's own file could not be read."""
        return {key: trial for key, trial in self.trials.items() if trial.crashed}


def identities(tasks: Sequence[Task]) -> dict[str, Hashable]:
    """Each task's question and expected answer, by its ID. IDs count only among tasks that are alike."""

    def content(task: Task) -> Hashable:
        return " ".join(task.question.split()), frozenset(task.answer), task.choices, task.rubric

    alike = Counter(map(content, tasks))
    return {task.id: (content(task), alike[content(task)] > 1 and (task.store, task.id)) for task in tasks}


def _of_suite(home: Home, connection: Connection, suite: str) -> Iterator[tuple[Subject, Measurement]]:
    folder = home.suite(suite)
    tasks = {task.id: task for task in folder.tasks(folder.manifest())}  # older homes have no `tasks` view
    identity = identities(list(tasks.values()))
    trials = defaultdict[Subject, dict[TrialKey, Trial]](dict)
    for row in stream(connection, _TRIALS, suite):
        if task := tasks.get(row["task_id"]):
            key = TrialKey(identity[task.id], row["scale"], row["repeat"])
            trial = Trial(task, (row["first"], row["second"]), row["said"], row["crashed"])
            trials[Subject(suite, row["stage"], row["key"])][key] = trial
    costs = costs_of(connection, suite)
    times = dict(connection.execute(_RETRIEVAL_TIMES, [suite]).fetchall())
    asked = frozenset(identity.values())
    for row in rows(connection, _PROGRESS, suite):
        subject = Subject(suite, row.pop("stage"), row.pop("key"))
        cost = costs.get(subject.key)
        latency, usd = (cost.latency, cost.usd) if cost else (times.get(subject.key), None)
        yield subject, Measurement(**row, trials=trials[subject], asked=asked, latency=latency, usd=usd)


def measurements_of(home: Home) -> dict[Subject, Measurement]:
    """All that the home's study asks for, measured or not. Nothing in the home is written to."""
    try:
        with results_of(home) as connection:
            suites = connection.execute("select distinct suite from coverage order by 1").fetchall()
            return dict(each for (suite,) in suites for each in _of_suite(home, connection, suite))
    except (duckdb.Error, ValidationError, CtxbenchError) as error:
        cause = str(error).splitlines()[0]
        raise CtxbenchError(f"{home.path} is damaged, or only a part of a home: {cause}") from None
