"""Real history: successive states of a source, merged into versions and read back from them.

A state takes the source's own date if that is new, else the day of capture or the day in the file's name. A
rename drops the old name and begins the new one. A news item that leaves its feed stays as it was.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from benchmark_tasks.data.record import FOOTER, UNDATED, Record

GONE = {"status": "no longer listed"}
_NEWS = {"author", "category", "text"}

Thing = tuple[str, str]
# The records of one kind and name that began to hold on one day.
State = list[Record]


def is_news(records: Sequence[Record]) -> bool:
    plain = all(each.kind == "item" and not each.refs and each.fields.keys() <= _NEWS for each in records)
    return plain and any("text" in each.fields for each in records)


def _things(records: Iterable[Record]) -> dict[Thing, list[State]]:
    """Each thing's states, oldest first."""
    named = defaultdict(list)
    for record in sorted(records, key=lambda each: (each.updated, each.id)):
        named[record.kind, record.name].append(record)
    return {
        thing: [list(state) for _, state in groupby(group, lambda each: each.updated)]
        for thing, group in named.items()
    }


def _same(one: State, other: State) -> bool:
    return [(a.id, a.fields, a.refs) for a in one] == [(b.id, b.fields, b.refs) for b in other]


def _advance(states: list[State], state: State, day: str) -> None:
    """Dates go by the day, so the last state of a day stands for it."""
    if states and states[-1][0].updated >= day and not _same(states[-1], state):
        day = states.pop()[0].updated
    if not (states and _same(states[-1], state)):
        states.append([replace(record, updated=day) for record in state])


def _own_ids(records: Iterable[Record]) -> Iterator[Record]:
    """The source's ID stays with the first record given that has it, so references still resolve."""
    uses = Counter[str]()
    for record in records:
        key = record.id
        if uses[key]:
            uses[key := f"{record.id}/{record.updated}"] += 1
            key += f".{uses[key]}" if uses[key] > 1 else ""
        uses[record.id] += 1
        yield replace(record, id=key)


def merge(captures: Iterable[tuple[str, Sequence[Record]]]) -> list[Record]:
    """Takes each capture's day and records, oldest first.

    A state is dated by the source if that date is new, else by the day of capture. A thing that is dropped
    gets a last version that says so. A news item does not, since it stays true when it leaves its feed.
    """
    past: dict[Thing, list[State]] = defaultdict(list)
    latest: dict[Thing, list[State]] = {}
    before = ""
    for captured, records in captures:
        dates = {record.updated for record in records}
        whole = min(dates) if len(dates) == 1 and min(dates) > before and UNDATED not in dates else captured
        listed, latest, news = latest, _things(records), is_news(records)
        for thing, (*_, state) in latest.items():
            own, states = state[0].updated, past[thing]
            fresh = own != UNDATED and (own > states[-1][0].updated if states else True)
            _advance(states, state, own if fresh and (news or len(dates) > 1) else whole)
        for thing in () if news else listed.keys() - latest.keys():
            _advance(
                past[thing],
                [replace(each, fields=GONE, refs={}, typed={}, ambiguous={}) for each in past[thing][-1]],
                whole,
            )
        before = whole
    # A source that has several dates for one name keeps that history itself.
    for thing, own_past in latest.items():
        if len(own_past) > 1:
            past[thing] = [
                each for each in past[thing] if each[0].updated < own_past[0][0].updated
            ] + own_past
    ranked = [
        (thing in latest and any(state is each for each in states[-len(latest[thing]) :]), record)
        for thing, states in past.items()
        for state in states
        for record in state
    ]
    ranked.sort(key=lambda each: (each[0], each[1].updated, each[1].name), reverse=True)
    return sorted(_own_ids(record for _, record in ranked), key=lambda record: record.id)


@dataclass(frozen=True)
class History:
    """Records, split by time.

    `current` holds today. `former` is the rest, and `earlier` has it by the ID of what replaced it.
    A table's total row is no thing, so it is never current.
    """

    current: Sequence[Record]
    former: Sequence[Record] = ()
    earlier: dict[str, list[State]] = field(default_factory=dict)

    @cached_property
    def records(self) -> list[Record]:
        return [*self.current, *self.former]

    @cached_property
    def holds(self) -> set[str]:
        return {record.id for record in self.current}

    @classmethod
    def without_past(cls, records: Sequence[Record]) -> "History":
        rows = [record for record in records if record.kind != FOOTER]
        return cls(rows, [record for record in records if record.kind == FOOTER])

    @classmethod
    def of(cls, records: Sequence[Record]) -> "History":
        rows = (record for record in records if record.kind != FOOTER)
        things = [states for states in _things(rows).values() if states[-1][0].fields != GONE]
        holding = {record.id for states in things for record in states[-1]}
        return cls(
            [record for record in records if record.id in holding],
            [record for record in records if record.id not in holding],
            {states[-1][0].id: states[:-1] for states in things if len(states) > 1},
        )
