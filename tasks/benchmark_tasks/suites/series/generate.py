"""Tasks for five behaviours. Each is about one field in one or two periods."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Decimal, localcontext
from random import Random

from benchmark_tasks.data.readers.series import NUMBER
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.series.periods import SHORTEST, Period
from benchmark_tasks.suites.task import Task, TaskType

BEHAVIOURS = ("value_at", "extreme", "aggregate", "comparison", "gap")
MOST_TRIES = 200


@dataclass(frozen=True)
class Column:
    """One field's values in one period, by time."""

    name: str
    period: Period
    values: dict[str, Decimal]

    @property
    def mean(self) -> Decimal:
        return sum(self.values.values(), Decimal()) / len(self.values)

    @property
    def missing(self) -> list[str]:
        return [when for when in self.period.slots if when not in self.values]

    @property
    def daily(self) -> bool:
        return len(self.period.first) == len("2000-01-01")

    @property
    def when(self) -> str:
        return "On which day" if self.daily else "At what time"


@dataclass(frozen=True)
class Draft:
    """Its evidence is the whole column, unless it names other readings."""

    type: TaskType
    question: str
    answer: str
    derivation: dict[str, str]
    evidence: Sequence[str] = ()


def numeric_fields(readings: Sequence[Record]) -> list[str]:
    """Those that hold only numbers, and not always the same one."""
    seen: dict[str, set[str]] = {}
    for record in readings:
        for name in record.fields:
            if value := record.ambiguous.get(name) or record.value(name):
                seen.setdefault(name, set()).add(value)
    return [name for name, values in seen.items() if len(values) > 1 and all(map(NUMBER.fullmatch, values))]


def column_of(period: Period, name: str) -> Column:
    values = {each.id: Decimal(each.value(name)) for each in period.readings if each.value(name)}
    return Column(name, period, values)


class Generator:
    def __init__(self, periods: Sequence[Period], fields: Sequence[str], rng: Random) -> None:
        self._periods, self._fields, self._rng = periods, fields, rng
        self._used: Counter[str] = Counter()

    def _value_at(self, column: Column, turn: int) -> Draft | None:
        """Not the period's commonest value, which could be guessed: most days have no rain."""
        counts = Counter(column.values.values())
        rare = [when for when, value in column.values.items() if 2 * counts[value] < len(column.values)]
        if not rare:
            return None
        when = self._rng.choice(rare)
        question = f"What was {column.name} {'on' if column.daily else 'at'} {when}?"
        derivation = {"op": "sum", "first": when, "last": when}
        return Draft("number", question, f"{column.values[when]:f}", derivation, [when])

    def _extreme(self, column: Column, turn: int) -> Draft | None:
        pick, word = self._rng.choice(((max, "highest"), (min, "lowest")))
        value, about = pick(column.values.values()), f"{column.name} {column.period.phrase}"
        times = [when for when, other in column.values.items() if other == value]
        if len(times) > (1 if turn % 2 else 2):
            return None
        if turn % 2:
            question = f"{column.when} was the {word} {about}?"
            return Draft("text", question, times[0], {"op": f"when_{word}"})
        return Draft("number", f"What was the {word} {about}?", f"{value:f}", {"op": word})

    def _aggregate(self, column: Column, turn: int) -> Draft | None:
        name, phrase, values = column.name, column.period.phrase, sorted(column.values.values())
        if values[0] == values[-1]:
            return None
        if turn % 2:
            limit = self._rng.choice(sorted(set(values))[:-1])
            question = f"How many readings of {name} were above {limit:f} {phrase}?"
            count = sum(value > limit for value in values)
            return Draft("number", question, str(count), {"op": "above", "limit": str(limit)})
        if values[0] == values[len(values) // 2] == 0:  # an amount that is mostly nil, such as rain
            total = sum(values, Decimal())
            question = f"What was the total {name} {phrase}?"
            return Draft("number", question, f"{total:f}", {"op": "sum"})
        # Enough places that the lowest and the highest value are ten steps apart.
        places = max(1, 1 - (values[-1] - values[0]).adjusted())
        question = f"What was the mean {name} {phrase}, to {places} decimal place{'s' * (places > 1)}?"
        rounded = column.mean.quantize(Decimal(10) ** -places, ROUND_HALF_EVEN) + 0
        derivation = {"op": "mean", "places": str(places), "exact": f"{column.mean:f}"}
        return Draft("number", question, f"{rounded:f}", derivation)

    def _comparison(self, column: Column, turn: int) -> Draft | None:
        """True and false take turns, and the earlier period comes first as often as not."""
        other = column_of(self._rng.choice(self._periods), column.name)
        if len(other.values) < SHORTEST:
            return None
        both = [*column.values.values(), *other.values.values()]
        if 50 * abs(column.mean - other.mean) <= max(both) - min(both):
            return None
        higher = turn % 2 == 0
        if (column.mean > other.mean) != higher:
            return None
        question = f"Was the mean {column.name} higher {column.period.phrase} than {other.period.phrase}?"
        derivation = {"op": "higher", "other_first": other.period.first, "other_last": other.period.last}
        return Draft("boolean", question, str(higher).lower(), derivation, [*column.values, *other.values])

    def _gap(self, column: Column, turn: int) -> Draft | None:
        missing, name, phrase = column.missing, column.name, column.period.phrase
        if not missing:
            return None
        step = {"slots": ",".join(column.period.slots)}
        if len(missing) == 1:
            question = f"{column.when} {phrase} is {name} missing?"
            return Draft("text", question, missing[0], {"op": "when_missing", **step})
        question = f"How many readings of {name} are missing {phrase}?"
        return Draft("number", question, str(len(missing)), {"op": "missing", **step})

    def _columns(self, behaviour: str) -> Iterator[Column]:
        """The least used periods first, so that tasks share as few readings as they can."""
        periods = self._rng.sample(self._periods, len(self._periods))
        periods.sort(key=lambda period: self._used[period.first])
        for period in periods if behaviour == "gap" else periods[:MOST_TRIES]:
            for name in self._rng.sample(self._fields, len(self._fields)):
                if len((column := column_of(period, name)).values) >= SHORTEST:
                    yield column

    def tasks(self, per_behaviour: int) -> list[Task]:
        """Behaviours take turns, so the first few are a fair sample."""
        methods = (self._value_at, self._extreme, self._aggregate, self._comparison, self._gap)
        makers: dict[str, Callable[[Column, int], Draft | None]] = dict(zip(BEHAVIOURS, methods, strict=True))
        tasks: dict[str, Task] = {}
        with localcontext(prec=60):
            for turn in range(per_behaviour):
                for behaviour, make in list(makers.items()):
                    drafts = ((column, make(column, turn)) for column in self._columns(behaviour))
                    found = next((each for each in drafts if each[1] and each[1].question not in tasks), None)
                    if found and (draft := found[1]):
                        self._used[found[0].period.first] += 1
                        tasks[draft.question] = _task(f"{behaviour}-{turn + 1}", behaviour, found[0], draft)
                    elif turn:
                        del makers[behaviour]
        return list(tasks.values())


def _task(key: str, behaviour: str, column: Column, draft: Draft) -> Task:
    period = column.period
    return Task(
        id=key,
        type=draft.type,
        question=draft.question,
        answer=(draft.answer,),
        cluster=period.first,
        evidence=tuple(draft.evidence or column.values),
        behaviour=behaviour,
        wording="verbatim",
        derivation={"field": column.name, "first": period.first, "last": period.last, **draft.derivation},
    )
