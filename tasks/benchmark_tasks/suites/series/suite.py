"""The `series` suite: its settings, its tasks and the stores that they are asked of."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Annotated

from pydantic import Field

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sources.series import SeriesSource
from benchmark_tasks.data.sql.schema import Schema, schema_in, with_schema
from benchmark_tasks.suites.series.generate import BEHAVIOURS, Generator, column_of, numeric_fields
from benchmark_tasks.suites.series.marking import is_right
from benchmark_tasks.suites.series.periods import SHORTEST, Period, periods_of
from benchmark_tasks.suites.series.verify import disagreements
from benchmark_tasks.suites.suite import Built, Scaled, Suite, Version
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import read_task_file


def _to_withhold(periods: Sequence[Period], fields: Sequence[str], wanted: int, rng: Random) -> set[str]:
    """Readings to leave out, where the series has too few gaps of its own. A period keeps its ends."""
    whole = []
    for period in periods:
        columns = (column_of(period, name) for name in fields)
        if any(each.missing and len(each.values) >= SHORTEST for each in columns):
            wanted -= 1
        elif period.slots and len(period.readings) > SHORTEST:
            whole.append(period)
    withheld: set[str] = set()
    for turn, period in enumerate(rng.sample(whole, max(0, min(wanted, len(whole))))):
        count = min(rng.randint(2, 4) if turn % 2 else 1, len(period.readings) - SHORTEST)
        withheld.update(each.id for each in rng.sample(period.readings[1:-1], count))
    return withheld


def _without(period: Period, withheld: set[str]) -> Period:
    return replace(period, readings=tuple(each for each in period.readings if each.id not in withheld))


class SeriesSuite(SeriesSource, Suite):
    default_strategies = ("none", "full", "rules", "auto", "extract", "oracle")
    record_unit = "readings"

    history: bool = Field(
        default=False,
        description="Joins the source's snapshots. The latest wins for a time that several have.",
    )
    tasks_per_behaviour: Annotated[int, Field(gt=0, le=500)] = Field(
        default=4, description="How many tasks are generated for each behaviour that the data supports."
    )

    def with_history(self, current: Version, earlier: Iterable[Version]) -> Sequence[Record]:
        """Merges the snapshots' readings.

        A later snapshot corrects an earlier one's reading of the same time.
        """
        versions = (*earlier, current) if self.history else (current,)
        return list({record.id: record for version in versions for record in version.records}.values())

    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        return disagreements(store, tasks)

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return is_right(task, reply)

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        readings = self.in_order(records)
        withheld: set[str] = set()
        if self.tasks:
            tasks, warnings = self._own_tasks(readings)
        else:
            tasks, withheld, warnings = self._generated(readings, Random(f"{seed}:{snapshot.sha256}"))
        warnings += snapshot.warnings
        kept = [record for record in readings if record.id not in withheld]
        labels = ({"id": key, "withheld": True} for key in sorted(withheld))
        schema = Schema() if self.history else schema_in(snapshot.provenance)  # columns may come and go
        return Built(tasks, [Scaled(len(kept), with_schema(kept, schema), labels)], warnings)

    def _generated(self, readings: Sequence[Record], rng: Random) -> tuple[list[Task], set[str], list[str]]:
        fields, periods = numeric_fields(readings), periods_of(readings)
        withheld = _to_withhold(periods, fields, self.tasks_per_behaviour, rng)
        periods = [_without(period, withheld) for period in periods]
        tasks = Generator(periods, fields, rng).tasks(self.tasks_per_behaviour)
        if not tasks:
            if unsettled := next((each for each in readings if each.ambiguous), None):
                raise CtxbenchError(f"{self.data}: {unsettled.doubt(next(iter(unsettled.ambiguous)))}")
            raise CtxbenchError(
                f"{self.data} has {len(readings):,} readings, and questions need {SHORTEST} or more of a "
                "number that changes. Give more, or a task file."
            )
        made, warnings = Counter(task.behaviour for task in tasks), []
        if short := [
            f"{name} ({made[name]})" for name in BEHAVIOURS if made[name] < self.tasks_per_behaviour
        ]:
            warnings.append(f"The data supports fewer tasks than asked for: {some(short)}.")
        if withheld:
            warnings.append(
                f"The series has too few gaps to ask about, so the store leaves out {len(withheld):,} "
                f"of its {len(readings):,} readings."
            )
        return tasks, withheld, warnings

    def _own_tasks(self, readings: Sequence[Record]) -> tuple[list[Task], list[str]]:
        assert self.tasks
        file, times = read_task_file(self.tasks), {record.id for record in readings}
        if lost := [
            f"{key} (task {task.id})" for task in file.tasks for key in task.evidence if key not in times
        ]:
            raise CtxbenchError(
                f"{self.tasks}: this evidence names no reading: {some(lost)}. "
                f"Use times such as {readings[-1].id}."
            )
        return list(file.tasks), list(file.warnings)
