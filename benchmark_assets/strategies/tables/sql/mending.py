"""Mends the query that a small model wrote: its names, values, types and grouping."""

import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import ISO_DAY, NUMBER, amount_in, day_in
from benchmark_assets.strategies.tables.sql.describe import tables_for
from benchmark_assets.strategies.tables.sql.linking import Linked, Linker
from benchmark_assets.strategies.tables.sql.names import Names, own_nodes
from benchmark_assets.strategies.tables.sql.schema import Column, Schema
from benchmark_assets.strategies.text.english import NUMBERS
from benchmark_tasks.data.sql.sandbox import QUERY_BYTES, Refusal

_FENCED = re.compile(r"```(?:sql\w*)?(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_START = re.compile(r"^\s*(?:select|with)\b", re.IGNORECASE | re.MULTILINE)
_ORDERING = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Pow, exp.Neg, exp.Abs, exp.Round)
_BY_VALUE = (*_ORDERING, *_ARITHMETIC, exp.Sum, exp.Avg, exp.Max, exp.Min, exp.Ordered, exp.Cast)
_DATING = (exp.TimeToStr, exp.TsOrDsToTimestamp, exp.Date, exp.Year, exp.Month, exp.Anonymous)
_MOST_LISTED = 8


class Ambiguous(Refusal):
    """The query computes with a column whose cells have two readings."""


def query_in(reply: str) -> str:
    """The query in a reply, which may have a code fence or words around it."""
    text = found[1] if (found := _FENCED.search(reply)) else reply
    return text[start.start() if (start := _START.search(text)) else 0 :].strip()


def _link_value(node: exp.Column, column: Column, linker: Linker) -> None:
    """Spells a value as its cells do, and looks for it in the column that has it."""
    test = node.parent
    if not isinstance(test, exp.EQ | exp.NEQ | exp.In | exp.Like) or test.this is not node:
        return
    for given in test.expressions or [test.expression]:
        if not (isinstance(given, exp.Literal) and given.is_string) or (
            column.sort == "number" and NUMBER.fullmatch(given.name)
        ):
            continue
        if isinstance(test, exp.Like) and "%" in given.name:
            continue
        found, whole = linker.cells_like(given.name, column)
        other = next((each for each in found if each.table == column.table), None)
        if column not in found and other and not isinstance(test, exp.In):
            node.set("this", exp.to_identifier((column := other).name))
        cells = list(dict.fromkeys(found.get(column, ())))
        if given.name in cells or not cells:
            continue
        if len(cells) == 1 or (whole and not isinstance(test, exp.EQ)):
            given.replace(exp.Literal.string(cells[0]))
        elif isinstance(test, exp.EQ):
            listed = whole or len(cells) <= _MOST_LISTED
            test.replace(
                exp.In(this=node, expressions=list(map(exp.Literal.string, cells)))
                if listed
                else exp.Like(this=node, expression=exp.Literal.string(f"%{given.name}%"))
            )


def _is_passed_on(node: exp.Column) -> bool:
    """Whether an inner SELECT hands a column to an outer one that computes with it."""
    shown = node.parent if isinstance(node.parent, exp.Alias) else node
    if not (
        isinstance(select := shown.parent, exp.Select) and select.find_ancestor(exp.From, exp.Join, exp.CTE)
    ):
        return False
    return any(
        each.name.lower() == shown.alias_or_name.lower()
        and each.parent_select is not select
        and isinstance(each.parent, _BY_VALUE)
        for each in node.root().find_all(exp.Column)
    )


def _use_value(node: exp.Column, column: Column) -> None:
    """Sorts, compares and adds by the number or date that a cell holds."""
    above = node.parent
    while isinstance(above, exp.Paren | exp.Coalesce | exp.Distinct):
        above = above.parent
    if _is_passed_on(node):
        if column.doubt:
            raise Ambiguous(column.doubt)
        twin = exp.column(column.value, node.table or None)
        node.replace(twin if isinstance(above, exp.Alias) else exp.alias_(twin, column.name))
        return
    others = [each for each in above.iter_expressions() if isinstance(each, exp.Literal)] if above else []
    numbered = (
        isinstance(above, exp.EQ | exp.NEQ | exp.In) and others and not any(each.is_string for each in others)
    )
    extreme = isinstance(above, exp.EQ) and above.find(exp.Max, exp.Min)
    dated = column.sort == "date" and isinstance(above, _DATING)
    if not (isinstance(above, _BY_VALUE) or numbered or extreme or dated):
        if column.doubt and isinstance(above, exp.Predicate):
            raise Ambiguous(column.doubt)
        return
    if column.doubt:
        raise Ambiguous(column.doubt)
    node.set("this", exp.to_identifier(column.value))
    if not isinstance(above, exp.Predicate) or not others or column.sort == "text":
        return
    if column.sort == "date" and all(re.fullmatch(r"\d{4}", each.name) for each in others):
        node.replace(exp.cast(exp.func("substr", node.copy(), 1, 4), "INT"))
        for each in others:
            each.replace(exp.Literal.number(each.name))
    for each in (each for each in others if each.is_string and not ISO_DAY.match(each.name)):
        if (value := day_in(each.name) if column.sort == "date" else amount_in(each.name)) is not None:
            each.replace(exp.convert(value))


def _regroup(select: exp.Select) -> None:
    """Groups by the shown columns where a count needs it, and moves a figure out of WHERE."""
    where, order = select.args.get("where"), select.args.get("order")
    for figure in own_nodes(select, exp.AggFunc, where):
        if isinstance(figure, exp.Count) and isinstance(figure.parent, exp.Predicate):
            select.having(figure.parent.copy(), copy=False)
            figure.parent.replace(exp.true())
        else:
            whole = exp.Select(
                expressions=[figure.copy()],
                from_=select.args["from_"].copy(),
                joins=[each.copy() for each in select.args.get("joins") or ()],
            )
            figure.replace(whole.subquery())
    shown = [each.unalias() for each in select.expressions if isinstance(each.unalias(), exp.Column)]
    counted = any(isinstance(each.unalias(), exp.Count) for each in select.expressions)
    ranked = own_nodes(select, exp.AggFunc, order)
    if shown and not select.args.get("group") and (counted or ranked or select.args.get("having")):
        select.group_by(*(each.copy() for each in shown), copy=False)
    # `=` would keep only the first of several rows.
    for test in list(where.find_all(exp.EQ)) if where else ():
        inner = test.expression.this if isinstance(test.expression, exp.Subquery) else None
        if isinstance(inner, exp.Select) and not inner.find(exp.AggFunc, exp.Limit):
            test.replace(exp.In(this=test.this, query=test.expression))
    for each in order.expressions if order else ():  # an empty cell is not the least
        each.set("nulls_first", False)


def _complete(query: exp.Query, words: Sequence[str], wanted: Sequence[str]) -> None:
    """Adds the FROM, DISTINCT or LIMIT that was forgotten, and has ORDER BY name its columns."""
    if not isinstance(query, exp.Select):
        return
    if wanted and not query.args.get("from_") and own_nodes(query, exp.Column, query):
        query.from_(wanted[0], copy=False)
    shown = {str(at): each.unalias() for at, each in enumerate(query.expressions, 1)}
    shown |= {each.alias.lower(): each.unalias() for each in query.expressions if each.alias}
    for ordered in query.args["order"].expressions if query.args.get("order") else ():
        if isinstance(column := shown.get(ordered.this.sql().lower()), exp.Column):
            ordered.set("this", column.copy())
    if not english.DISTINCT.isdisjoint(words) and not query.find(exp.AggFunc):
        query.distinct(copy=False)
    ends = [word for word in words if word in english.HIGH | english.LOW | english.RELATIVE]
    several = {"all", "each", "order", "ordered", "sorted", "list", "at", "are"} | NUMBERS.keys()
    asks_for_one = len(ends) == 1 and several.isdisjoint(words) and not any(map(str.isdigit, words))
    if asks_for_one and query.args.get("order") and not query.args.get("limit"):
        query.limit(1, copy=False)


def mended(sql: str, schema: Schema, linker: Linker, linked: Linked) -> str:
    """The query with its faults mended. One that cannot be parsed is left for SQLite to refuse."""
    if len(sql) > QUERY_BYTES:
        return sql
    words, wanted = linked.words, tables_for(linked, schema)
    try:
        query = next(iter(sqlglot.parse(sql, "sqlite")), None)
        if not isinstance(query, exp.Query):
            return sql
        _complete(query, words, wanted)
        columns = Names(schema, wanted).mend(query)
        for node, column in columns:
            _link_value(node, column, linker)
            if node.name.lower() == column.name:
                _use_value(node, column)
        for select in list(query.find_all(exp.Select)):
            if select.args.get("from_"):
                _regroup(select)
        return query.sql("sqlite", comments=False, unsupported_level=sqlglot.ErrorLevel.IGNORE)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return sql
