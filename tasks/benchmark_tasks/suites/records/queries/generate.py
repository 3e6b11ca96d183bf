"""Makes tasks of the drawn questions that have one answer, which their SQL works out.

A question is dropped if it could have a second answer: a name that two rows share, a tie, a sum of ranks or
years, a figure from a column with words or two readings among its numbers, or rows that include a subtotal.
So is one that gives its answer away, or has over six values. Evidence is at most ten rows. Other tasks have
none, so `oracle` is no ceiling on them.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isclose
from random import Random

from benchmark_tasks.data.sql.database import Database
from benchmark_tasks.data.sql.schema import NUMBER
from benchmark_tasks.suites.ordering import alternating
from benchmark_tasks.suites.records.phrasing import said
from benchmark_tasks.suites.records.queries.draw import Drawer, Form, Unsuitable, require
from benchmark_tasks.suites.records.queries.phrasing import Phrasing
from benchmark_tasks.suites.records.queries.profile import Profile, is_short, spelling
from benchmark_tasks.suites.records.queries.question import GROUPINGS, RANKINGS, Question, Writer
from benchmark_tasks.suites.records.query_answers import as_text
from benchmark_tasks.suites.task import Task, TaskType, Worded

BEHAVIOURS = ("filter", "count", "aggregate", "rank")
MOST_EVIDENCE = 10
MOST_VALUES = 6
TRIES = 30

_READING_A_CELL = ("select", "next", "min", "max", *RANKINGS)


class QueryGenerator:
    """Takes a database of one table. If that is one `among_others`, each question says which it is about."""

    def __init__(self, database: Database, rng: Random, among_others: bool = False) -> None:
        self._among_others = among_others
        self._database, (self._table,) = database, database.relations
        self._profile, records = Profile(self._table), self._table.records
        self._forms = Drawer(self._profile, len(records), all(each.row for each in records), rng).forms()
        numeric = frozenset(heading for heading, column in self._profile.columns.items() if column.numeric)
        self._writer = Writer(self._table.kind, numeric)
        self._phrasing = Phrasing(self._table, self._profile, rng)
        self._tried: set[Question] = set()
        self._exists = False

    def _values(self, sql: str) -> list[str]:
        return [as_text(value) for (value,) in self._database.run(sql)]

    def _size(self, question: Question) -> int:
        return int(self._values(f"select count(*) {self._writer.rows(question)}")[0])

    def _check_rows(self, question: Question, size: int) -> None:
        """Enough rows match, each condition rules some out, and none may be a subtotal."""
        operation, where = question.operation, question.where
        if operation == "exists":
            require(bool(size) != self._exists)
        elif operation in ("select", "next", "count"):
            require(size)
        else:
            require(size > question.take + question.skip)
        for condition in where:
            others = tuple(each for each in where if each is not condition)
            require(self._size(question.model_copy(update={"where": others})) > size)
        if doubtful := ", ".join(map(str, self._profile.doubtful)):
            matching = f"(select rowid as place {self._writer.rows(question)})"
            require(operation != "next")
            require(not self._values(f"select 1 from {matching} where place in ({doubtful}) limit 1"))

    def _check_ties(self, question: Question) -> None:
        """No tie decides who is in a ranking, or which way an average is rounded."""
        if question.operation == "avg":
            sql = self._writer.answer(question).replace("round(", "100 * (", 1).replace(", 2)", ")", 1)
            require(abs(float(self._values(sql)[0]) % 1 - 0.5) > 0.01)
        if question.operation in RANKINGS:
            wanted = question.skip + question.take + 1
            scores = self._values(
                f"{self._writer.ranked(question, self._writer.score(question))} limit {wanted}"
            )
            require(len(set(scores)) == wanted)
            if question.operation in GROUPINGS:
                require(not any(isclose(float(a), float(b), rel_tol=1e-3) for a, b in pairwise(scores)))

    def _answer(self, question: Question, sql: str) -> tuple[TaskType, tuple[str, ...]]:
        values = self._values(f"select * from ({sql}) limit {MOST_VALUES + 1}")
        require(0 < len(values) <= MOST_VALUES and all(map(is_short, values)))
        require(len(set(map(spelling, values))) == len(values))
        if question.operation == "exists":
            return "boolean", ("true" if values == ["1"] else "false",)
        column = self._profile.columns.get(question.target or question.measure)
        if len(values) == 1 and NUMBER.fullmatch(values[0]):
            return "number", (values[0],)
        assert column
        shown = [column.shown.get(value, value) for value in values]
        if len(values) == 1:
            return "text", tuple(dict.fromkeys([*shown, *values]))
        require(shown == values and not any("," in value for value in values))
        return "list", tuple(values)

    def _evidence(self, question: Question, size: int) -> Sequence[str]:
        """The rows that give the answer, if they are few. Of a long ranking, those that lead it."""
        sql = f"select rowid {self._writer.rows(question)}"
        if size > MOST_EVIDENCE:
            if question.operation not in ("top", "listed", "min", "max"):
                return ()
            leading = {"min": {"descending": False}, "max": {"descending": True}}.get(question.operation, {})
            ranked = self._writer.ranked(question.model_copy(update=leading), "rowid")
            sql = f"{ranked} limit {question.skip + question.take}"
        rows = list(map(int, self._values(sql)))
        if question.operation == "next":
            rows.append(rows[0] + (-1 if question.descending else 1))
        return [self._table.records[row - 1].id for row in sorted(rows)]

    def _with_table(self, wording: str) -> str:
        name, kind = self._table.table.name, said(self._table.kind)
        return wording if kind.removesuffix("y") in wording.lower() else f"In the table {name}: {wording}"

    def _task(self, behaviour: str, question: Question) -> Worded:
        require(question not in self._tried)
        self._tried.add(question)
        self._check_rows(question, size := self._size(question))
        self._check_ties(question)
        kind, answer = self._answer(question, sql := self._writer.answer(question))
        plain, casual = self._phrasing.worded(question, several=kind == "list", rows=size)
        if question.operation in _READING_A_CELL and behaviour != "several_records":
            require(not any(spelling(value) in spelling(f"{plain} {casual}") for value in answer))
        if question.operation == "exists":
            self._exists = not self._exists
        evidence = self._evidence(question, size)
        placed = question.model_copy(update={"name": self._table.name})
        derivation = {"query": placed.model_dump_json(exclude_defaults=True)}
        if self._among_others:
            require(question.operation not in ("next", "listed"))
            derivation["kind"] = self._table.kind
            plain, casual = map(self._with_table, (plain, casual))
        task = Task(
            id="",
            type=kind,
            question=plain,
            answer=answer,
            cluster=evidence[0] if len(evidence) == 1 else "",
            evidence=tuple(evidence),
            behaviour=behaviour,
            wording="verbatim",
            derivation=derivation,
            sql=sql,
        )
        return task, casual

    def _of_form(self, behaviour: str, form: Form) -> Iterator[Worded]:
        """Ends after `TRIES` draws in a row that give no task."""
        misses = 0
        while misses < TRIES:
            try:
                yield self._task(behaviour, form())
                misses = 0
            except Unsuitable:
                misses += 1

    def tasks(self, behaviour: str) -> Iterator[Worded]:
        """The behaviour's forms take turns. One that the table lacks drops out."""
        return alternating(self._of_form(behaviour, form) for form in self._forms.get(behaviour, ()))
