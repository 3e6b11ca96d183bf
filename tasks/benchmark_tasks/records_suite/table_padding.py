"""Padding for a table: versions and look-alikes differ in their fields."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random

from benchmark_tasks.record import Record
from benchmark_tasks.records_suite.cells import TableInventor, meaning
from benchmark_tasks.records_suite.guard import Guard
from benchmark_tasks.records_suite.history import History, is_news
from benchmark_tasks.records_suite.padding import MIX, Padding, Refs, shifted
from benchmark_tasks.records_suite.prose import Prose
from benchmark_tasks.sources.capture import UNDATED

NEWS_DAYS = 60


class TablePadding(Padding):
    inventor: TableInventor

    def __init__(self, history: History, guard: Guard, rng: Random, reserved_ids: Iterable[str] = ()) -> None:
        self.prose = Prose(history.records, rng)
        super().__init__(history, guard, rng, reserved_ids)
        self.columns = self.inventor.columns
        self.news = is_news(self.real)
        # Days on which a question counts what was published.
        self.full_days: set[str] = set()
        self._subjects: dict[str, str] = {}
        if self.news:
            self._mix = {kind: MIX[kind] * 100 // 80 for kind in ("distractor", "near_match")}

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
        fields, day = self.inventor.row_like(like, name), like.updated
        if near and (label := self.subject(like)) in fields:
            fields[label] = self.inventor.other_value(like, label, ())
        if self.news and day != UNDATED:
            day = shifted(day, -self._rng.randint(1, NEWS_DAYS))
            while day in self.full_days and day != shifted(day, -1):
                day = shifted(day, -1)
        refs = {label: tuple(other for other in keys if other != key) for label, keys in refs.items()}
        return Record(key, like.kind, name, day, fields, refs)

    def _earlier(self, of: Record, after: Record, changes: int) -> Record:
        subject = self.subject(of)
        fields, refs = dict(after.fields), dict(after.refs)
        others = [each for each in self.columns.of_sort(of, "number", "category", "flag") if each != subject]
        for label in (subject, *self._rng.sample(others, min(len(others), changes // 2))):
            if label in fields:
                fields[label] = self.inventor.other_value(of, label, [after.fields[label]])
        if subject in refs:
            pool = self._new_ids[self._targets[of.kind, subject]]
            unlisted = [
                key for key in self._rng.sample(pool, min(len(pool), 8)) if key not in of.refs[subject]
            ]
            refs[subject] = tuple(sorted({*of.refs[subject][1:], *unlisted[:1]}))
        return replace(of, fields=fields, refs=refs)
