"""Seeded synthetic records. Padding only ever grows, so a smaller store is part of every larger one.

Records that the tasks need count towards the shares of the kinds, which are therefore met only in larger
stores. Lists between new things are one-way. Short names and IDs run out, so padding far above the data's
size has longer ones than the real records, and time grows a little faster than size.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from random import Random

from benchmark_tasks.data.history import History
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.invent import Inventor

MIX = {"distractor": 60, "near_match": 20, "older_version": 12, "stale_conflict": 8}
AGE_IN_DAYS = {"older_version": (120, 1500), "stale_conflict": (1, 90)}
FOUNDERS_PER_KIND = 4
MOST_TRIES = 50

Refs = Mapping[str, tuple[str, ...]]
TIMELESS_MIX = {kind: MIX[kind] * 100 // 80 for kind in ("distractor", "near_match")}


@dataclass(frozen=True, slots=True)
class Label:
    synthetic_kind: str
    derived_from: str | None = None
    superseded_by: str | None = None


def shifted(day: str, days: int) -> str:
    moved = date.fromisoformat(day).toordinal() + days
    return date.fromordinal(min(max(moved, 1), date.max.toordinal())).isoformat()


class Padding:
    """A new thing lists only other new things, so that it never joins the answer to a real question."""

    def __init__(self, history: History, guard: Guard, rng: Random, reserved_ids: Iterable[str]) -> None:
        self.history = history
        self.real = real = history.current
        self.records: list[Record] = []
        self.labels: dict[str, Label] = {}
        self._rng, self._mix = rng, MIX if any(record.dated for record in real) else TIMELESS_MIX
        self.inventor = self._inventor(guard, [*reserved_ids, *(record.id for record in history.former)])
        self._counts: Counter[str] = Counter()
        self._kind_of = {record.id: record.kind for record in history.records}
        self._targets = {
            (record.kind, label): self._kind_of[keys[0]]
            for record in real
            for label, keys in record.refs.items()
            if keys
        }
        self._real_of: dict[str, list[Record]] = defaultdict(list)
        for record in real:
            self._real_of[record.kind].append(record)
        self._new_ids: dict[str, list[str]] = defaultdict(list)
        self._new: list[Record] = []
        self._closed: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._days: set[tuple[str, str]] = set()
        self._had: set[tuple[str, str, tuple[str, ...]]] = set()
        # An invented past is never mixed into a real one.
        for record in real if history.earlier else ():
            self.close(record)

    def _inventor(self, guard: Guard, reserved_ids: Iterable[str]) -> Inventor:
        return Inventor(self.real, guard, self._rng, reserved_ids)

    def _new_thing(self, like: Record, key: str, name: str, refs: Refs, near: bool) -> Record:
        return Record(key, like.kind, name, like.updated, self.inventor.fields_like(like, key), refs)

    def _earlier(self, of: Record, after: Record, changes: int) -> Record:
        return replace(of, refs=self._changed(of, after.refs, changes))

    def _add(self, record: Record, label: Label) -> Record:
        self.records.append(record)
        self.labels[record.id] = label
        self._counts[label.synthetic_kind] += 1
        return record

    def _thing(self, like: Record, name: str, label: Label, key: str | None = None) -> Record:
        refs = {}
        for ref, keys in like.refs.items():
            pool = self._new_ids[self._targets[like.kind, ref]] if keys else []
            refs[ref] = tuple(sorted(self._rng.sample(pool, min(len(keys), len(pool)))))
        if key is None:
            key = self.inventor.id_like(self._rng.choice(self._real_of[like.kind]))
            self._new_ids[like.kind].append(key)
        record = self._new_thing(like, key, name, refs, near=label.derived_from is not None)
        self._new.append(record)
        return self._add(record, label)

    def found(self) -> None:
        """Adds the first few things together, so that each has others to list."""
        likes = [
            self._rng.choice(group) for group in self._real_of.values() for _ in range(FOUNDERS_PER_KIND)
        ]
        keys = [self.inventor.id_like(like) for like in likes]
        for like, key in zip(likes, keys, strict=True):
            self._new_ids[like.kind].append(key)
        for like, key in zip(likes, keys, strict=True):
            self._thing(like, self.inventor.recombined(like), Label("distractor"), key)

    def near_match(self, of: Record) -> Record:
        return self._thing(of, self.inventor.look_alike(of.name), Label("near_match", of.id))

    def _changed(self, record: Record, refs: Refs, changes: int) -> Refs:
        """Lists that lack an item of the given ones, and that no version of the record has had."""
        changed = dict(refs)
        for label, keys in refs.items():
            if (target := self._targets.get((record.kind, label))) is None:
                continue
            self._had.add((record.id, label, tuple(sorted(set(record.refs[label])))))
            listed = list(keys)
            for made in range(1, 100):
                if listed:
                    listed.pop(self._rng.randrange(len(listed)))
                if not listed or made > 3 or self._rng.random() < 0.6:
                    real = record.id in self._kind_of and self._rng.random() < 0.7
                    listed.append(
                        self._rng.choice(self._real_of[target]).id
                        if real
                        else self._rng.choice(self._new_ids[target])
                    )
                if made % 10 == 0:
                    listed.append(self._rng.choice(self._new_ids[target]))
                changed[label] = tuple(sorted(set(listed)))
                lost = not keys or not set(keys) <= set(listed)
                if made >= changes and lost and (record.id, label, changed[label]) not in self._had:
                    break
            self._had.add((record.id, label, changed[label]))
        return changed

    def free_day(self, of: Record, kind: str) -> str | None:
        """A day on which the record has no version yet, and which no task's answer depends on."""
        for _ in range(8 if of.dated else 0):
            day = shifted(of.updated, -self._rng.randint(*AGE_IN_DAYS[kind]))
            closed = any(first <= day <= last for first, last in self._closed.get(of.id, ()))
            if not closed and day < of.updated and (of.id, day) not in self._days:
                return day
        return None

    def version(self, of: Record, kind: str, day: str, before: Record | None = None) -> Record:
        """Adds a version of a record.

        An older version differs a little from the one after it. A stale conflict differs more.
        """
        self._days.add((of.id, day))
        earlier = self._earlier(of, before or of, 1 if kind == "older_version" else 3)
        key = self.inventor.id_like(self._rng.choice(self._real_of[of.kind]))
        return self._add(replace(earlier, id=key, updated=day), Label(kind, of.id, of.id))

    def close(self, of: Record, first: str = str(date.min), last: str = str(date.max)) -> None:
        """Keeps further versions out of these days, or out of all."""
        self._closed[of.id].append((first, last))

    def _next(self, kind: str) -> None:
        real = self._rng.choice(self.real)
        if kind == "distractor":
            self._thing(real, self.inventor.recombined(real), Label(kind))
        elif kind == "near_match":
            self.near_match(real)
        else:
            # As many new things as real ones get long pasts, or having one would mark a name as real.
            for tries in range(MOST_TRIES):
                among = len(self._new) if tries else min(len(self._new), len(self.real))
                of = (
                    real if tries == 0 and self._rng.random() < 0.5 else self._new[self._rng.randrange(among)]
                )
                if day := self.free_day(of, kind):
                    self.version(of, kind, day)
                    return
            self._counts[kind] += 1  # no thing has room for a past, so the other kinds take its share

    def grow(self, scale: int) -> None:
        """Adds whichever kind is furthest behind its share, counting what the tasks planted."""
        while len(self.history.records) + len(self.records) < scale:
            total = len(self.records) + 1
            self._next(max(self._mix, key=lambda kind: self._mix[kind] * total - 100 * self._counts[kind]))
