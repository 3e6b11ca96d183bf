"""Tasks for six behaviours, with the records that each one needs planted in the padding."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle
from random import Random
from typing import Any

from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.ordering import in_turns
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.padding import MOST_TRIES, Padding, shifted
from benchmark_tasks.suites.records.phrasing import FRAME_WORDS, reworded, verbatim
from benchmark_tasks.suites.records.real_past import changed, holding
from benchmark_tasks.suites.records.retyping import retyped
from benchmark_tasks.suites.records.words import mentioned, words
from benchmark_tasks.suites.task import Ask, Shape, Task, TaskType, Worded

BEHAVIOURS: dict[str, tuple[Shape, ...]] = {
    "single_record": ("id", "refs"),
    "several_records": ("id_pair", "shared", "follow", "shared"),
    "change_over_time": ("refs_on", "added", "id_on", "refs_on"),
    "stale_vs_current": ("refs_now", "id_now"),
    "near_match": ("id", "refs"),
    "absence": ("id", "refs"),
}
LONGEST_ANSWER = 12
MOST_FOLLOWED = 3
OVER_TIME = ("change_over_time", "stale_vs_current")
# No past can be invented before the calendar begins.
EARLIEST = "0010"

# A question and the records that it is about, if the record tried supports one.
Found = tuple[Ask, tuple[Record, ...]] | None


def found_about(shape: Shape, *about: Record, names: tuple[str, ...] | None = None, **details: Any) -> Found:
    """A question about these records, which calls them by their own names unless it is given others."""
    names = tuple(record.name for record in about) if names is None else names
    return Ask(shape=shape, kind=about[0].kind, names=names, **details), about


@dataclass(frozen=True)
class Draft:
    behaviour: str
    ask: Ask
    about: tuple[Record, ...]
    questions: tuple[str, str]


class Generator:
    """Words every question first, so that the guard knows them all before any padding is named."""

    def __init__(self, padding: Padding, guard: Guard, rng: Random) -> None:
        self._padding, self._guard, self._rng = padding, guard, rng
        self._shapes, self._frame_words = BEHAVIOURS, FRAME_WORDS
        self._by_id = {record.id: record for record in padding.history.records}
        self._earlier = padding.history.earlier
        # A name that two real records share has no single answer.
        uses = Counter(words(record.name) for record in padding.real)
        gone = {(each.kind, each.name) for each in padding.history.former}
        uses.update(words(name) for _, name in gone - {(each.kind, each.name) for each in padding.real})
        self._anchors = [
            record for record in padding.real if uses[words(record.name)] == 1 and words(record.name)
        ]
        self._anchor_ids = {record.id for record in self._anchors}
        self._used: Counter[str] = Counter()
        self._asked: set[tuple[Shape, str]] = set()
        self._pasts: dict[str, tuple[str, str]] = {}
        self._versions: dict[str, tuple[Record, Record]] = {}
        today = shifted(max(record.updated for record in self._by_id.values()), rng.randint(1, 30))
        self._today = today if any(record.dated for record in self._by_id.values()) else None

    def behaviours(self) -> list[str]:
        """Data with no dates has no past to ask about."""
        return [name for name in BEHAVIOURS if self._today or name not in OVER_TIME]

    def why_not(self, behaviour: str) -> str:
        if behaviour in OVER_TIME and self._earlier:
            return "nothing that has a name of its own changed in the real history"
        return "too few records have a name of their own"

    def _past_days(self, record: Record) -> tuple[str, str]:
        """The dates of the record's two older versions, well before any stale conflict."""
        if record.id not in self._pasts:
            later = shifted(record.updated, -self._rng.randint(200, 400))
            self._pasts[record.id] = (shifted(later, -self._rng.randint(120, 400)), later)
        return self._pasts[record.id]

    def _partner(self, record: Record, label: str, sharing: bool) -> Record | None:
        pool = self._anchors
        if sharing:
            around = (self._by_id[key] for key in record.refs[label])
            near = {key for other in around for keys in other.refs.values() for key in keys}
            pool = [self._by_id[key] for key in sorted(near & self._anchor_ids)]
            # Neither record alone may give the answer away.
            own = set(record.refs[label])
            lists = [(other, set(other.refs.get(label, ()))) for other in pool]
            pool = [other for other, listed in lists if own & listed not in (set(), own, listed)]
        pool = [other for other in pool if other.kind == record.kind and other is not record]
        return self._rng.choice(pool) if pool else None

    def _onward(self, record: Record, label: str) -> str:
        followed = [self._by_id[key] for key in record.refs[label]]
        onward = next(iter(followed[0].refs), "")
        reached = {key for other in followed for key in other.refs.get(onward, ())}
        return onward if len(followed) <= MOST_FOLLOWED and 0 < len(reached) <= LONGEST_ANSWER else ""

    def _is_another(self, name: str, like: Record) -> bool:
        return True

    def _absent_name(self, like: Record) -> str:
        """Differs by a word that cannot pass for part of the question, as `All` in `All Kerr Hall` can."""
        for tries in count():
            name = self._padding.inventor.look_alike(like.name)
            new = set(words(name)) - set(words(like.name)) - self._frame_words
            telling = any(len(word) >= 4 or word.isdigit() for word in new) and self._is_another(name, like)
            if telling or (new and tries > MOST_TRIES):
                self._guard.reserve(frozenset(words(name)))
                return name
        raise AssertionError

    def _retyped(self, ask: Ask, exists: bool) -> Sequence[str]:
        typed = [retyped(name, self._guard, exists, self._rng) for name in ask.names]
        for name, text in zip(ask.names, typed, strict=True):
            self._guard.reserve_part(name, mentioned(name, text))
        return typed

    def _worded(self, ask: Ask, exists: bool) -> tuple[str, str]:
        typed = self._retyped(ask, exists)
        return verbatim(ask, self._rng), reworded(ask, typed, self._rng)

    def _labels(self, shape: Shape, record: Record) -> list[str]:
        if shape.startswith("id"):
            return [""]
        return [label for label, keys in record.refs.items() if 0 < len(keys) <= LONGEST_ANSWER]

    def _label(self, behaviour: str, shape: Shape, record: Record) -> str:
        return next(iter(self._labels(shape, record)), "")

    def _ask_of_history(self, shape: Shape, record: Record) -> Found:
        states = [*self._earlier.get(record.id, ()), [record]]
        change = changed(states, shape, lambda each: self._labels(shape, each), self._rng)
        return change and found_about(shape, record, label=change[0], dates=change[1])

    def _ask(self, behaviour: str, shape: Shape, record: Record) -> Found:
        if behaviour in OVER_TIME and self._earlier:
            return self._ask_of_history(shape, record)
        if behaviour in OVER_TIME and record.updated < EARLIEST:
            return None
        label, onward = "", ""
        about: tuple[Record, ...] = (record,)
        dates: tuple[str, ...] = ()
        if not shape.startswith("id") and not (label := self._label(behaviour, shape, record)):
            return None
        if shape in ("id_pair", "shared"):
            if (partner := self._partner(record, label, shape == "shared")) is None:
                return None
            about = (record, partner)
        if shape == "follow" and not (onward := self._onward(record, label)):
            return None
        if behaviour == "change_over_time":
            dates = tuple(shifted(day, self._rng.randint(1, 100)) for day in self._past_days(record))
            dates = dates if shape == "added" else (self._rng.choice(dates),)
        names = (self._absent_name(record),) if behaviour == "absence" else None
        return found_about(shape, *about, names=names, label=label, onward=onward, dates=dates)

    def _drafts(self, behaviour: str, wanted: int) -> Iterator[Draft]:
        """Takes the least used records first. A shape that no record supports gives way to the next."""
        shapes = self._shapes.get(behaviour, ())
        order = sorted(
            self._rng.sample(self._anchors, len(self._anchors)), key=lambda each: self._used[each.id]
        )
        unasked = {
            shape: iter(sorted(order, key=lambda each: (shape, each.id) in self._asked)) for shape in shapes
        }
        taken: set[tuple[Shape, frozenset[str]]] = set()
        anchored: set[str] = set()
        misses = 0
        for shape in cycle(shapes):
            if len(taken) == wanted or misses > len(shapes):
                return
            misses += 1
            for record in unasked[shape]:
                if record.id in anchored and wanted <= len(order) // 2:
                    continue
                found = self._ask(behaviour, shape, record)
                if found is None or (key := (shape, frozenset(each.id for each in found[1]))) in taken:
                    continue
                ask, about = found
                taken.add(key)
                anchored.add(record.id)
                self._used[record.id] += 1
                misses = 0
                self._asked.add((shape, record.id))
                yield Draft(behaviour, ask, about, self._worded(ask, exists=behaviour != "absence"))
                break

    def _history(self, record: Record) -> tuple[Record, Record]:
        if record.id not in self._versions:
            first_day, second_day = self._past_days(record)
            second = self._padding.version(record, "older_version", second_day)
            self._padding.close(record, second_day, shifted(second_day, 100))
            first = self._padding.version(record, "older_version", first_day, before=second)
            self._padding.close(record, first_day, shifted(first_day, 100))
            self._versions[record.id] = (first, second)
        return self._versions[record.id]

    def _plant(self, draft: Draft) -> tuple[Sequence[Record], Sequence[Record]]:
        """Returns the evidence and the traps."""
        record = draft.about[0]
        if draft.behaviour in OVER_TIME and self._earlier:
            states = [*self._earlier[record.id], [record]]
            held = [holding(states, day) for day in draft.ask.dates] or [record]
            return held, [each for state in states for each in state if each not in held]
        if draft.behaviour == "change_over_time":
            first, second = self._history(record)
            evidence = [second if day >= second.updated else first for day in draft.ask.dates]
            return evidence, [each for each in (first, second, record) if each not in evidence]
        if draft.behaviour == "stale_vs_current":
            days = (self._padding.free_day(record, "stale_conflict") for _ in range(2))
            return draft.about, [self._padding.version(record, "stale_conflict", day) for day in days if day]
        if draft.behaviour == "near_match":
            return draft.about, [self._padding.near_match(record) for _ in range(3)]
        if draft.behaviour == "absence":
            return (), [record, self._padding.near_match(record)]
        followed = [self._by_id[key] for key in record.refs[draft.ask.label]] if draft.ask.onward else []
        return [*draft.about, *followed], ()

    def _answer(self, ask: Ask, evidence: Sequence[Record]) -> tuple[TaskType, set[str]]:
        if not ask.label or not evidence:
            return "ids", {record.id for record in evidence}
        if ask.shape == "follow":
            return "ids", {key for record in evidence[1:] for key in record.refs.get(ask.onward, ())}
        first, last = set(evidence[0].refs[ask.label]), set(evidence[-1].refs[ask.label])
        return "ids", last - first if ask.shape == "added" else first & last

    def tasks(self, wanted: Mapping[str, int]) -> list[Worded]:
        """As many tasks of each behaviour as are wanted, without IDs, each with its casual wording."""
        groups = [list(self._drafts(name, wanted[name])) for name in self.behaviours() if name in wanted]
        drafts = list(in_turns(groups))
        for draft in drafts:
            for question in draft.questions:
                self._guard.protect(question)
        if drafts:
            self._padding.found()
        tasks = []
        for draft in drafts:
            evidence, traps = self._plant(draft)
            kind, answer = self._answer(draft.ask, evidence)
            real = draft.behaviour in OVER_TIME and self._earlier
            task = Task(
                id="",
                type=kind,
                question=draft.questions[0],
                answer=tuple(sorted(answer)),
                cluster=draft.about[0].id,
                evidence=tuple(record.id for record in evidence),
                asked_at=self._today,
                behaviour=draft.behaviour,
                wording="verbatim",
                traps=tuple(record.id for record in traps),
                ask=draft.ask,
                derivation={"history": "real"} if real else {},
            )
            tasks.append((task, draft.questions[1]))
        return tasks
