"""Reads the questions on one table that ask for a count, sum, mean, share or difference."""

from benchmark_assets.strategies.tables.auto import filters
from benchmark_assets.strategies.tables.auto.clauses import Clauses
from benchmark_assets.strategies.tables.auto.filters import COMPARATIVES, where
from benchmark_assets.strategies.tables.auto.sentence import SUPERLATIVES, is_amount, points_up
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.linking import Heading, Span
from benchmark_assets.strategies.tables.sql.schema import Column


def difference(q: Clauses) -> str | None:
    s, counted = q.s, q.counted_at()
    at = s.find(("difference",)) or (counted if counted and s.word(counted) in COMPARATIVES else None)
    if at is None:
        return None
    pair, column = q.pair(), q.measure(at, 6) or q.any_amount()
    s.read.add(at)
    s.take(("between", "many", "much", "number", "total", "times"))
    if pair and not column and s.word(at - 1) == "much" and not (column := s.plain_amount()):
        return None
    if pair:
        one, other = q.of_each(pair, f"sum({column.value})" if column else "count(*)")
        return f"SELECT abs({one} - {other})"
    if column and s.take(SUPERLATIVES | {"first", "last"}):
        return f"SELECT max({column.value}) - min({column.value}) {q.rows()}"
    if column and q.filters and (second := q.any_amount()):
        return f"SELECT abs({column.value} - {second.value}) {q.rows()}"
    return None


def count(q: Clauses) -> str | None:
    s = q.s
    if (at := q.counted_at()) is None:
        return None
    s.take(("many", "much", "number", "count", "times", "total", "combined", "altogether", "only"))
    distinct = s.take(english.DISTINCT)
    near = [
        each
        for each in s.headings
        if each.start >= at - 2
        and s.distance(Span(at - 1, at), each)
        <= (1.7 if each.whole else 0.7) + (s.word(at) in english.DISTINCT | {"total"})
    ]
    near = near[1:] if len(near) > 1 and s.word(near[0].start) == "total" else near
    column = next(
        (c for each in near[:1] for c in each.columns if is_amount(c)), near[0].columns[0] if near else None
    )
    rows = q.probe(where(q.filters)) if q.filters else q.table.rows
    if not distinct and (flagged := filters.flags(s)):
        q.filters += flagged
        column = None if column in [each.column for each in flagged] else column
    is_a_cell = rows == 1 and column and column.sort == "number" and not column.years
    if column and not distinct and (is_amount(column) or is_a_cell):
        s.use(near[0].places)
        return _amount(q, column, rows)
    if s.word(at - 1) == "much":  # which is never a count of rows
        column = q.any_amount() or (None if column else s.plain_amount())
        return _amount(q, column, rows) if column else None
    s.use(at for each in near for at in each.places)
    if not column and rows == 1 and q.filters and all(each.value for each in q.filters):
        if column := q.amount_or_total():
            return _amount(q, column, rows)
        s.doubts.add("one row is counted")
    if column and (distinct or (not q.filters and column.sort == "text" and near[0].whole)):
        return f"SELECT count(DISTINCT {column.name}) {q.rows()}"
    if s.word(at - 2) == "amount" and any(map(is_amount, q.table.columns)):
        s.doubts.add("an amount is counted")
    if distinct:
        s.doubts.add("nothing is distinct")
    return f"SELECT count(*) {q.rows()}"


def _amount(q: Clauses, column: Column, rows: int) -> str:
    if (at := q.s.find(SUPERLATIVES)) is not None:
        by = q.measure(at) or column
        q.s.read.add(at)
        return f"SELECT {column.name} {q.at_end(by, points_up(q.s.word(at), by))}"
    if q.s.take(("average",)):
        return f"SELECT avg({column.value}) {q.rows()}"
    if rows > 1 and (at := q.s.find(("first", "last"))) is not None:
        q.s.read.add(at)
        return f"SELECT {column.name} {q.rows()} ORDER BY {q.in_order(q.s.word(at) == 'last')} LIMIT 1"
    return f"SELECT {column.name if rows == 1 else f'sum({column.value})'} {q.rows()}"


def figure(q: Clauses) -> str | None:
    s = q.s
    total = next((each for each in s.headings if s.words[each.start : each.end] == ["total"]), None)
    if total and s.measure_near(total, 1.7, after=True):
        s.use(total.places)
    elif (found := s.find(english.FIGURES)) is not None:
        total = Heading(found, found + 1, (), True)
    else:
        return None
    name = english.FIGURES[s.word(total.start)]
    column = (
        q.measure(total.start, 4)
        or q.any_amount()
        or (s.implied("oldest") if s.take(("older", "younger")) else None)
    )
    if not column or column.sort != "number":
        return None
    s.read.add(total.start)
    s.take(("number", "total", "max", "min") if name == "range" else ("number", "total"))
    q.filters += filters.flags(s)
    value = column.value
    if name == "deviation":
        spread = f"(sum(1.0 * {value} * {value}) - sum({value}) * avg({value})) / (count({value}) - 1)"
        return f"SELECT sqrt({spread}) {q.rows()}"
    if name == "median":
        rows = q.rows(f"{value} NOTNULL")
        count = f"(SELECT count(*) {rows})"
        middle = f"LIMIT 2 - {count} % 2 OFFSET ({count} - 1) / 2"
        return f"SELECT avg({value}) FROM (SELECT {value} {rows} ORDER BY 1 {middle})"
    if name == "sum" and q.filters and q.probe(where(q.filters)) == 1:
        return f"SELECT {column.name} {q.rows()}"
    return f"SELECT {f'max({value}) - min({value})' if name == 'range' else f'{name}({value})'} {q.rows()}"


def share(q: Clauses) -> str | None:
    """`What percentage of rows meet a condition?`"""
    s = q.s
    at = s.find(english.SHARES)
    if at is None or at > 3 or s.word(at + 1) != "of" or s.find(SUPERLATIVES) is not None:
        return None
    q.filters += filters.flags(s)
    if not q.filters:
        return None
    s.read.add(at)
    *given, claim = sorted(q.filters, key=lambda each: each.span.start)
    return f"SELECT {english.SHARES[s.word(at)]} * avg(coalesce({where([claim])}, 0)) {q.rows(only=given)}"
