"""The `records` suite: its settings, its tasks and the stores that they are asked of."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from random import Random
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.history import History, merge
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.settings import Distinct, Listed
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sources.records import RecordsSource, in_store_order, is_network
from benchmark_tasks.data.sql.database import Database
from benchmark_tasks.data.sql.relations import relations_of
from benchmark_tasks.data.sql.schema import Schema, schema_in, with_schema
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.records import own_tasks
from benchmark_tasks.suites.records.generate import OVER_TIME
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.mix import UNPADDED, Twins, generate, generate_across
from benchmark_tasks.suites.records.own_answers import settled
from benchmark_tasks.suites.records.padding import Padding
from benchmark_tasks.suites.records.table_padding import TablePadding
from benchmark_tasks.suites.records.verify import disagreements
from benchmark_tasks.suites.suite import Built, Scaled, Suite, Version
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import read_task_file

SCALES = (250, 1000, 5000)
MAX_SCALE = 2_000_000
REAL = {"synthetic": False, "synthetic_kind": None, "derived_from": None, "superseded_by": None}

Scales = Annotated[
    tuple[Annotated[int, Field(gt=0, le=MAX_SCALE)], ...], Listed, Distinct, Field(min_length=1)
]


class RecordsSuite(RecordsSource, Suite):
    default_strategies: ClassVar[tuple[str, ...]] = ("none", "full", "keyword", "lookup", "auto", "oracle")

    scales: Scales | None = Field(
        default=None,
        description="The number of records in each padded store. By default 250, 1000 and 5000, and with "
        "`tasks` no padding.",
    )
    answer_scales: Scales | None = Field(
        default=None, description="The scales at which models answer. By default all."
    )
    tasks_per_behaviour: Annotated[int, Field(gt=0, le=500)] = Field(
        default=4, description="How many tasks are generated for each behaviour that the data supports."
    )
    reworded: bool = Field(
        default=False, description="Adds a casual twin of each generated task, whose `wording` is `reworded`."
    )
    history: bool = Field(default=False, description="Merges the source's snapshots into real history.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if stray := set(self.answer_scales or ()) - set(self._scales()):
            raise ValueError(f"`answer_scales` has {min(stray)}, which is not in `scales`. Add it there")
        if self.tasks and self.reworded:
            raise ValueError("`reworded` applies to generated tasks. Remove it or `tasks`")
        return self

    def _scales(self) -> Sequence[int]:
        return sorted(self.scales or (() if self.tasks else SCALES))

    def with_history(self, current: Version, earlier: Iterable[Version]) -> Sequence[Record]:
        older = iter(earlier if self.history else ())
        if (first := next(older, None)) is None:
            return current.records
        versions = chain([first], older, [current])
        return merge((version.snapshot.captured_at[:10], version.records) for version in versions)

    def _apart(self) -> list[Path]:
        return [self.tasks] if self.tasks else []

    def answers_at(self, scale: int) -> bool:
        return self.answer_scales is None or scale in self.answer_scales

    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        return disagreements(store, tasks)

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return is_correct(task, reply, snapshot.counts)

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        rng = Random(f"{seed}:{snapshot.sha256}")
        guard = Guard(record.name for record in records)
        merged = self.history or "versions" in snapshot.provenance
        history = History.of(records)
        if not (real_past := merged or bool(self.table.time and history.earlier)):
            history = History.without_past(records)
        rows = history.current if merged else History.without_past(records).current
        schema = schema_in(snapshot.provenance).model_copy(update={"versioned": merged})
        relations = relations_of(self.in_order(rows), schema)
        with closing(Database(relations, self._titles())) as database:
            if len(schema.tables) > 1:
                return self._of_several_tables(snapshot, records, schema, database, rng)
            make = self._own_tasks if self.tasks else self._generated
            tasks, padding, warnings = make(snapshot, history, database, guard, rng)
        if real_past and any(task.ask and task.behaviour in OVER_TIME for task in tasks):
            warnings.append(_whose_past(history))
        warnings += snapshot.warnings
        scales = self._scales() if any(not task.store for task in tasks) else ()
        least = len(records) + len(padding.records)
        if small := [f"{scale:,}" for scale in scales if scale < least]:
            warnings.append(
                f"The real records and those that the tasks need come to {least:,}, "
                f"so that is the size of the store at scale {some(small)}."
            )
        stores = _padded(padding, scales, seed, schema)
        if not scales or any(task.store for task in tasks):
            real = self.in_order(records)
            name = UNPADDED if self._scales() else ""
            stores = chain(
                [Scaled(len(real), with_schema(real, schema), _labels(real, padding), name)], stores
            )
        return Built(tasks, stores, warnings)

    def _of_several_tables(
        self, snapshot: Snapshot, records: Sequence[Record], schema: Schema, database: Database, rng: Random
    ) -> Built:
        """They are not padded, since an invented row would change the counts of the rows it refers to."""
        if self.tasks:
            tasks, warnings = self._settled_tasks(records, database)
        else:
            pairs, warnings = generate_across(database, self.tasks_per_behaviour, rng)
            tasks = self._worded(pairs)
        if self.scales:
            warnings.append(
                "Several tables are not padded, so the tasks are asked once, of the data as it is."
            )
        real = self.in_order(records)
        name = UNPADDED if self.scales else ""
        labels = ({"id": record.id, **REAL} for record in real)
        return Built(
            [task.replace(store=name) for task in tasks],
            [Scaled(len(real), with_schema(real, schema), labels, name)],
            warnings + snapshot.warnings,
        )

    def _titles(self) -> list[str]:
        """What a query may call the table, besides its kind."""
        stem = self.data.stem if isinstance(self.data, Path) else None
        return [title for title in (stem, self.table.rows) if title]

    def _padding(
        self, snapshot: Snapshot, history: History, guard: Guard, rng: Random, reserved_ids: Iterable[str]
    ) -> Padding:
        """The date of a match or of hiring is one more cell, and does not say since when a row has held."""
        if is_network(history):
            return Padding(history, guard, rng, reserved_ids)
        column = snapshot.provenance.get("time")
        stamped = column is None or self.table.time or headings.UPDATED.search(column)
        dated = bool(stamped) and any(record.dated for record in history.current)
        return TablePadding(history, guard, rng, dated, reserved_ids)

    def _generated(
        self, snapshot: Snapshot, history: History, database: Database, guard: Guard, rng: Random
    ) -> tuple[list[Task], Padding, list[str]]:
        padding = self._padding(snapshot, history, guard, rng, ())
        pairs, warnings = generate(
            padding, guard, database, snapshot.provenance, self.tasks_per_behaviour, rng
        )
        return self._worded(pairs), padding, warnings

    def _worded(self, pairs: Sequence[Twins]) -> list[Task]:
        if not pairs:
            raise CtxbenchError(f"No question about {self.data} would have one answer. Give a task file.")
        return [task for pair in pairs for task in pair[: 1 + self.reworded]]

    def _settled_tasks(self, records: Sequence[Record], database: Database) -> tuple[list[Task], list[str]]:
        assert self.tasks
        file = read_task_file(self.tasks, queries=True)
        by_id = {record.id: record for record in records}
        tasks, warnings = settled(file, self.tasks, database)
        tasks = own_tasks.with_real_ids(tasks, by_id)
        return tasks, [*warnings, *file.warnings, *own_tasks.check_ids(tasks, by_id, self.tasks)]

    def _own_tasks(
        self, snapshot: Snapshot, history: History, database: Database, guard: Guard, rng: Random
    ) -> tuple[list[Task], Padding, list[str]]:
        records = history.records
        by_id = {record.id: record for record in records}
        tasks, warnings = self._settled_tasks(records, database)
        padding = self._padding(snapshot, history, guard, rng, own_tasks.typed_ids(tasks, records))
        if not self.scales:
            return tasks, padding, warnings
        for at, task in enumerate(tasks):
            if own_tasks.holds_among_padding(task, by_id, guard):
                own_tasks.protect(task, by_id, padding, guard)
            else:
                tasks[at] = task.replace(store=UNPADDED)
        if max(self.scales) > len(records):
            padding.found()
        if apart := [task.id for task in tasks if task.store]:
            warnings.append(
                f"{self.tasks}: padding could change the answers of these tasks, so they are asked once, "
                f"of the data as it is: {some(apart)}. A task is padded if its question names its `evidence`."
            )
        return tasks, padding, warnings


def _whose_past(history: History) -> str:
    if not history.earlier:
        return (
            f"No current record has an earlier version yet, so {' and '.join(OVER_TIME)} use synthetic "
            "versions. Only a day's last state is kept, so a change counts once it is seen on a later day."
        )
    versions = sum(len(state) for states in history.earlier.values() for state in states)
    return (
        f"{' and '.join(OVER_TIME)} use real history only. Earlier versions of current records: {versions:,}."
    )


def _labels(records: Iterable[Record], padding: Padding) -> Iterator[dict[str, object]]:
    earlier = padding.history.earlier
    successor = {old.id: key for key, states in earlier.items() for state in states for old in state}
    for record in records:
        if label := padding.labels.get(record.id):
            yield {"id": record.id, "synthetic": True, **asdict(label)}
        else:
            yield {"id": record.id, **REAL, "superseded_by": successor.get(record.id)}


def _padded(padding: Padding, scales: Sequence[int], seed: int, schema: Schema) -> Iterator[Scaled]:
    if not isinstance(padding, TablePadding) or padding.dated:
        schema = schema.model_copy(update={"versioned": True})
    for scale in scales:
        padding.grow(scale)
        records = in_store_order([*padding.history.records, *padding.records], seed)
        # A row's place in its file would tell it from padding.
        if any(record.row for record in records):
            records = [replace(record, row=place) for place, record in enumerate(records, 1)]
        yield Scaled(scale, with_schema(records, schema), _labels(records, padding))
