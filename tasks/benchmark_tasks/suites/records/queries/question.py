"""A question about a table as data, and its SQL."""

from typing import Literal

from pydantic import BaseModel

from benchmark_tasks.data.sql.names import literal, quoted

Operator = Literal["=", ">", "<", ">=", "<=", "in", "has"]
Operation = Literal[
    "select", "exists", "next", "count", "distinct", "sum", "avg", "min", "max", "range",
    "top", "listed", "mode", "top_sum", "top_avg",
]  # fmt: skip

RANKINGS: tuple[Operation, ...] = ("top", "listed", "mode", "top_sum", "top_avg")
GROUPINGS: tuple[Operation, ...] = ("mode", "top_sum", "top_avg")


class Condition(BaseModel, frozen=True):
    """A test on a column.

    `in` has two values, and the others one. `has` asks for an item of a cell such as `[Red, Blue]`.
    """

    column: str
    operator: Operator
    values: tuple[str, ...]

    def sql(self, numeric: bool) -> str:
        column = quoted(self.column)
        if self.operator == "has":
            return f"instr(', ' || trim({column}, '[]') || ', ', {literal(f', {self.values[0]}, ')})"
        values = ", ".join(self.values if numeric else map(literal, self.values))
        return f"{column} in ({values})" if self.operator == "in" else f"{column} {self.operator} {values}"


class Question(BaseModel, frozen=True):
    """Asks for `target`, or for a figure of `measure`, among the rows that meet every condition.

    A ranking passes over `skip` places and takes `take`. `listed` ranks rows by their place in the table,
    and `next` takes the row after the one that matches, or before it if `descending`. `name` is the
    column that a record holds as its name.
    """

    operation: Operation
    target: str = ""
    measure: str = ""
    where: tuple[Condition, ...] = ()
    descending: bool = False
    take: int = 1
    skip: int = 0
    name: str = ""


class Writer:
    """Writes the SQL of questions on one table."""

    def __init__(self, table: str, numeric: frozenset[str]) -> None:
        self._table, self._numeric = quoted(table), numeric

    def rows(self, question: Question) -> str:
        """The FROM and WHERE of the rows that a question is about."""
        tests = [each.sql(each.column in self._numeric) for each in question.where]
        needed = [question.measure, question.target if question.operation in GROUPINGS else ""]
        tests += [f"{quoted(column)} is not null" for column in needed if column]
        return f"from {self._table}" + f" where {' and '.join(tests)}" * bool(tests)

    @staticmethod
    def score(question: Question) -> str:
        """What a ranking goes by."""
        measure = quoted(question.measure)
        scores = {"listed": "rowid", "mode": "count(*)", "top_sum": f"sum({measure})"}
        return (scores | {"top_avg": f"avg({measure})"}).get(question.operation, measure)

    def ranked(self, question: Question, selected: str) -> str:
        groups = f" group by {quoted(question.target)}" * (question.operation in GROUPINGS)
        order = self.score(question) + " desc" * question.descending
        return f"select {selected} {self.rows(question)}{groups} order by {order}"

    def answer(self, question: Question) -> str:
        target, measure, rows = quoted(question.target), quoted(question.measure), self.rows(question)
        if question.operation in RANKINGS:
            offset = f" offset {question.skip}" * bool(question.skip)
            return f"{self.ranked(question, target)} limit {question.take}{offset}"
        if question.operation == "next":
            step = "- 1" if question.descending else "+ 1"
            return f"select {target} from {self._table} where rowid = (select rowid {step} {rows})"
        selected = {
            "select": f"distinct {target}",
            "exists": "count(*) > 0",
            "count": "count(*)",
            "distinct": f"count(distinct {target})",
            "sum": f"round(sum({measure}), 6)",
            "avg": f"round(avg({measure}), 2)",
            "min": f"min({measure})",
            "max": f"max({measure})",
            "range": f"round(max({measure}) - min({measure}), 6)",
        }
        return f"select {selected[question.operation]} {rows}"
