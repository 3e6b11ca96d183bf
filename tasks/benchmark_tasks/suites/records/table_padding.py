"""Padding for a table: versions and look-alikes differ in their fields."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random

from benchmark_tasks.data.history import History, is_news
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.suites.records.cells import TableInventor, meaning
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.padding import TIMELESS_MIX, Label, Padding, Refs, shifted
from benchmark_tasks.suites.records.prose import Prose

NEWS_DAYS = 60


class TablePadding(Padding):
    """Only a `dated` table, whose rows say when they were last changed, is given an invented past."""

    inventor: TableInventor

    def __init__(
        self, history: History, guard: Guard, rng: Random, dated: bool, reserved_ids: Iterable[str]
    ) -> None:
        self.prose = Prose(history.records, rng)
        super().__init__(history, guard, rng, reserved_ids)
        self.columns = self.inventor.columns
        self.news = is_news(self.real)
        # Days on which a question counts what was published.
        self.full_days: set[str] = set()
        self._subjects: dict[str, str] = {}
        self.dated = dated and not self.news
        if not self.dated:
            self._mix = TIMELESS_MIX

    def _inventor(self, guard: Guard, reserved_ids: Iterable[str]) -> TableInventor:
        return TableInventor(self.history, guard, self._rng, reserved_ids, self.prose)

    def subject(self, record: Record) -> str:
        """The field, else the reference, in which the record's versions and look-alikes all differ."""
        if record.id not in self._subjects:
            askable = [label for label in self.columns.askable(record) if self._varies(record, label)]
            # A price or an office changes more readily than a serial number or a birthday.
            likely = [each for each in self.columns.of_sort(record, "number", "category") if each in askable]
            labels = likely or askable or [label for label, keys in record.refs.items() if keys]
            self._subjects[record.id] = self._rng.choice(labels) if labels else ""
        return self._subjects[record.id]

    def _varies(self, record: Record, label: str) -> bool:
        column = self.columns[record.kind, label]
        return len({meaning(value, column) for value in column.distinct[:8]}) > 1

    def _new_thing(self, like: Record, key: str, name: str, refs: Refs, near: bool) -> Record:
        values, day = self.inventor.values_like(like, name), like.updated
        if near and (label := self.subject(like)) in like.fields:
            values[label] = self.inventor.other_value(like, label, ())
        if self.news and day != UNDATED:
            day = shifted(day, -self._rng.randint(1, NEWS_DAYS))
            while day in self.full_days and day != shifted(day, -1):
                day = shifted(day, -1)
        refs = {label: tuple(other for other in keys if other != key) for label, keys in refs.items()}
        row = self.inventor.changed(like, values)
        # The parts of a name, which are typed but not shown, follow the new name.
        typed = {
            label: value if label in like.fields else self.inventor.echo(value, like.name, name)
            for label, value in row.typed.items()
        }
        return replace(row, id=key, name=name, updated=day, refs=refs, typed=typed)

    def _add(self, record: Record, label: Label) -> Record:
        keys = dict.fromkeys(self.columns.of_sort(record, "key"), record.id.partition(":")[2])
        return super()._add(self.inventor.changed(record, keys) if keys else record, label)

    def _earlier(self, of: Record, after: Record, changes: int) -> Record:
        subject = self.subject(of)
        values, refs = {}, dict(after.refs)
        others = [each for each in self.columns.of_sort(of, "number", "category", "flag") if each != subject]
        for label in (subject, *self._rng.sample(others, min(len(others), changes // 2))):
            if label in after.fields:
                values[label] = self.inventor.other_value(of, label, [after.value(label)])
        if subject in refs:
            pool = self._new_ids[self._targets[of.kind, subject]]
            unlisted = [
                key for key in self._rng.sample(pool, min(len(pool), 8)) if key not in of.refs[subject]
            ]
            refs[subject] = tuple(sorted({*of.refs[subject][1:], *unlisted[:1]}))
        return replace(self.inventor.changed(after, values), refs=refs)
