"""Draws questions of the forms that people ask about tables. Each is still to be checked for one answer."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import TypeVar

from benchmark_tasks.suites.records.queries.profile import Column, Profile, items_of
from benchmark_tasks.suites.records.queries.question import Condition, Operation, Operator, Question

Item = TypeVar("Item")
# What picks the rows: a value of one row, a value of several, any value, or a threshold.
Pick = Callable[[int, Sequence[Condition]], Condition]
Form = Callable[[], Question]

# Nobody asks what comes next in a longer table than this.
LONGEST_LIST = 200

_THRESHOLDS: tuple[Operator, ...] = (">", ">", ">", "<", "<", ">=", "<=")


class Unsuitable(Exception):
    """The row or the column drawn does not give a question with one answer."""


def require(condition: object) -> None:
    if not condition:
        raise Unsuitable


class Drawer:
    def __init__(self, profile: Profile, size: int, ordered: bool, rng: Random) -> None:
        self._profile, self._size, self._ordered, self._rng = profile, size, ordered, rng

    def forms(self) -> dict[str, list[Form]]:
        """For each behaviour, the forms that take turns. A common one comes early, and more than once."""
        one, shared, over = self._unique, self._shared, self._threshold
        select, count, figure = (partial(partial, each) for each in (self._select, self._count, self._figure))
        top, group = partial(partial, self._top), partial(partial, self._group)
        return {
            "single_record": [select(one, subject=True), select(one)],
            "several_records": [partial(self._pair, "range"), partial(self._pair, "top")],
            "filter": [
                select(shared, subject=True), select(shared, shared), select(one), select(over, subject=True),
                self._exists, select(shared, over), select(shared, shared, subject=True), select(shared),
            ],
            "count": [
                count(shared), count(over), count(shared, shared), self._distinct,
                count(shared), count(), count(shared, over),
            ],
            "aggregate": [
                figure("sum", shared), figure("avg"), figure("max"), figure("sum"),
                figure("min", shared), figure("avg", shared), figure("max", shared), figure("range"),
            ],
            "rank": [
                top(), group("mode"), top(shared), self._next, top(), group("top_sum"), self._listed,
                top(take=3), group("top_avg"), top(skip=1), group("mode", shared),
            ],
        }  # fmt: skip

    def _any(self, options: Sequence[Item]) -> Item:
        require(options)
        return self._rng.choice(options)

    def _free(self, columns: Iterable[Column], where: Sequence[Condition], *taken: str) -> list[Column]:
        used = {*taken, *(each.column for each in where)}
        return [column for column in columns if column.heading not in used]

    def _equal(self, column: Column, row: int) -> Condition:
        listed = column.sort == "items"
        value = self._any(items_of(column.cells[row])) if listed else column.cells[row]
        require(column.is_distinct(value))
        return Condition(column=column.heading, operator="has" if listed else "=", values=(value,))

    def _unique(self, row: int, where: Sequence[Condition]) -> Condition:
        columns = self._free(self._profile.of_sort("text", "amount", "time", "label"), where)
        return self._equal(self._any([each for each in columns if each.counts[each.cells[row]] == 1]), row)

    def _shared(self, row: int, where: Sequence[Condition]) -> Condition:
        """People pick rows by a word far more often than by an exact amount."""
        columns = self._free(self._profile.columns.values(), where)
        columns = [each for each in columns if each.counts[each.cells[row]] > (each.sort != "items")]
        worded = [each for each in columns if each.sort != "amount"]
        return self._equal(self._any(worded if worded and self._rng.random() < 0.8 else columns), row)

    def _threshold(self, row: int, where: Sequence[Condition]) -> Condition:
        """Often near one end, where few rows lie beyond it, and often a round number."""
        column = self._any(self._free(self._profile.of_sort("amount", "time"), where))
        operator, value = self._rng.choice(_THRESHOLDS), column.cells[row]
        if self._rng.random() < 0.4:
            ordered = sorted(column.counts, key=float if column.numeric else str, reverse=">" in operator)
            value = self._any(ordered[1:6])
        require(value)
        if column.sort == "amount" and abs(float(value)) >= 100:
            value = str(int(float(f"{float(value):.2g}")))
        return Condition(column=column.heading, operator=operator, values=(value,))

    def _where(self, picks: Sequence[Pick]) -> tuple[Condition, ...]:
        row, where = self._rng.randrange(self._size), list[Condition]()
        for pick in picks:
            where.append(pick(row, where))
        return tuple(where)

    def _target(self, where: Sequence[Condition], subject: bool, *taken: str) -> str:
        columns = self._free(self._profile.of_sort("text", "amount", "time", "label"), where, *taken)
        if subject and self._profile.subject:
            columns = [each for each in columns if each is self._profile.subject]
        return self._any(columns).heading

    def _subject(self) -> Column:
        if not self._profile.subject:
            raise Unsuitable
        return self._profile.subject

    def _measure(self, where: Sequence[Condition], timed: bool) -> str:
        columns = self._profile.of_sort("amount", "time") if timed else self._profile.of_sort("amount")
        return self._any([each for each in self._free(columns, where) if len(each.counts) > 2]).heading

    def _category(self, where: Sequence[Condition]) -> str:
        columns = self._free(self._profile.columns.values(), where)
        return self._any([each for each in columns if each.is_category]).heading

    def _end(self) -> bool:
        return self._rng.random() < 0.7

    def _select(self, *picks: Pick, subject: bool = False) -> Question:
        where = self._where(picks)
        return Question(operation="select", target=self._target(where, subject), where=where)

    def _exists(self) -> Question:
        """Two values that may or may not meet in a row."""
        first = self._shared(self._rng.randrange(self._size), ())
        second = self._shared(self._rng.randrange(self._size), [first])
        return Question(operation="exists", where=(first, second))

    def _count(self, *picks: Pick) -> Question:
        return Question(operation="count", where=self._where(picks))

    def _distinct(self) -> Question:
        return Question(operation="distinct", target=self._category(()))

    def _figure(self, operation: Operation, *picks: Pick) -> Question:
        where = self._where(picks)
        measure = self._measure(where, timed=operation in ("min", "max"))
        return Question(operation=operation, measure=measure, where=where)

    def _pair(self, operation: Operation) -> Question:
        column = self._subject()
        values = tuple(column.cells[self._rng.randrange(self._size)] for _ in range(2))
        require(values[0] != values[1])
        require(all(column.counts[value] == 1 and column.is_distinct(value) for value in values))
        where = (Condition(column=column.heading, operator="in", values=values),)
        target = column.heading if operation == "top" else ""
        measure = self._measure(where, timed=bool(target))
        return Question(
            operation=operation, target=target, measure=measure, where=where, descending=self._end()
        )

    def _top(self, *picks: Pick, take: int = 1, skip: int = 0) -> Question:
        where = self._where(picks)
        measure = self._measure(where, timed=True)
        target = self._target(where, take > 1 or self._rng.random() < 0.8, measure)
        require(take == 1 or target == self._subject().heading)
        return Question(
            operation="top",
            target=target,
            measure=measure,
            where=where,
            descending=self._end(),
            take=take,
            skip=skip,
        )

    def _group(self, operation: Operation, *picks: Pick) -> Question:
        where = self._where(picks)
        measure = "" if operation == "mode" else self._measure(where, timed=False)
        descending = bool(where) or self._end()  # or the rarest could be one that no matching row has
        return Question(
            operation=operation,
            target=self._category(where),
            measure=measure,
            where=where,
            descending=descending,
        )

    def _listed(self) -> Question:
        require(self._ordered and self._size <= LONGEST_LIST)
        return Question(
            operation="listed", target=self._subject().heading, descending=self._rng.random() < 0.5
        )

    def _next(self) -> Question:
        column, row = self._profile.columns[self._listed().target], self._rng.randrange(self._size)
        require(column.counts[column.cells[row]] == 1)
        where = (self._equal(column, row),)
        return Question(
            operation="next", target=column.heading, where=where, descending=self._rng.random() < 0.5
        )
