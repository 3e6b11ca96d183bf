"""Reads the questions on one table that ask for the most, the least, the first or the last."""

from benchmark_assets.strategies.tables.auto import filters
from benchmark_assets.strategies.tables.auto.clauses import Clauses
from benchmark_assets.strategies.tables.auto.filters import COMPARATIVES, where
from benchmark_assets.strategies.tables.auto.sentence import (
    HALF_READ,
    SUPERLATIVES,
    is_amount,
    is_plural,
    is_rank,
    points_up,
)
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import heading_keys
from benchmark_assets.strategies.tables.sql.schema import Column
from benchmark_tasks.data.sql.names import literal

_HAVING = ("with", "that", "which", "has", "had", "have", "having", "where", "whose")
# These can rank the values of a column by how often each occurs.
_BY_COUNT = ("most", "least", "fewest", "rarest", "largest", "highest", "greatest")


def _sorted(q: Clauses, column: Column, up: bool) -> str:
    return f"{q.rows(f'{column.value} NOTNULL')} ORDER BY {column.value}{' DESC' * up}"


def _groups(q: Clauses, group: Column, order: str) -> str:
    return f"SELECT {group.name} {q.rows(f'{group.name} NOTNULL')} GROUP BY {group.name} ORDER BY {order}"


def choice(q: Clauses) -> str | None:
    """`Who has more points, A or B?`"""
    s = q.s
    at = s.find(COMPARATIVES | SUPERLATIVES | {"first", "last", "before", "after"})
    ends = any(each.value and each.span.end == len(s.words) for each in q.filters)
    if (
        s.find(("or",)) is None
        or (at is None and not (ends and "," in "".join(s.gaps)))
        or not (pair := q.pair())
    ):
        return None
    if at is None:
        return f"SELECT DISTINCT {pair[0].column.name} {q.rows(where(pair))}"
    s.read.add(at)
    s.take(("or", "number", "times", "total"))
    word, name = s.word(at), pair[0].column.name
    rows = q.rows(where(pair))
    s.use(at for each in s.headings if pair[0].column in each.columns for at in each.places)
    if word in ("first", "last", "before", "after"):
        return f"SELECT {name} {rows} ORDER BY {q.in_order(word in ('last', 'after'))} LIMIT 1"
    if column := q.measure(at) or q.any_amount():
        up = points_up(word, column) != (is_rank(column) and word in ("higher", "lower"))
        function = "avg" if s.take(("average", "mean")) else "sum" if is_amount(column) else "min"
        figure = f"{function}({column.value})"
    elif word in ("higher", "better", "lower", "worse"):
        figure, up = "min(rowid)", word in ("lower", "worse")
    else:
        figure, up = "count(*)", word in english.MORE | english.HIGH
    if not all(each.value and len(each.value.cells[each.column]) == 1 for each in pair):
        one, other = (literal(each.value.text if each.value else "") for each in pair)
        name = f"iif({pair[0].sql}, {one}, {other})"
    return f"SELECT {name} {rows} GROUP BY 1 ORDER BY {figure}{' DESC' * up} LIMIT 1"


def _is_of_a_verb(q: Clauses, at: int) -> bool:
    """`Who spent the most?` names nothing to count, and its verb may mean a column of numbers."""
    s, after = q.s, q.s.word(at + 1)
    counts = after not in english.SMALL and (is_plural(after) or not s.is_free(at + 1))
    return (
        s.word(at) in ("most", "least")
        and not counts
        and any(place < at for place in s.unexplained())
        and any(map(is_amount, q.table.columns))
    )


def extreme(q: Clauses, listed: int, anchor: Column | None, itself: bool = False) -> str | None:
    s = q.s
    found = s.find_all(SUPERLATIVES)
    if not found and s.find(("than", "then")) is None:  # `Which has the higher price?`
        found = [at for at in s.find_all(COMPARATIVES) if s.word(at - 1) in ("the", "a", "has")]
    if not found:
        return None
    at = found[-1] if s.word(found[0]) == "top" else found[0]
    s.read.update((found[0], at))
    word, skip = s.word(at), english.ORDINALS.get(s.word(at - 1), "1")
    s.read.update([at - 1] * (skip != "1"))
    limit = f"LIMIT {listed or 1}" + f" OFFSET {int(skip) - 1}" * (skip != "1")
    graded = word in ("most", "least") and at + 1 in s.unexplained() and not is_plural(s.word(at + 1))
    adjective = s.word(at + graded)  # `the most expensive`
    if s.word(at + 1) in ("recent", "recently"):
        s.read.add(at + 1)
        word, column = "latest", s.time_column()
        if not column:
            return f"SELECT {q.shown()} {q.rows()} ORDER BY rowid DESC {limit}"
    elif graded and (column := s.implied(adjective)):
        s.read.add(at + 1)
    else:
        column = None if s.take(english.FREQUENT) else q.measure(at)
    s.take(("number", "times"))
    outer = s.find(english.FIGURES)
    function = english.FIGURES[s.word(outer)] if outer is not None and s.word(outer - 1) != "on" else ""
    if column and outer is not None and outer < found[0] and function in ("avg", "sum"):
        of = q.measure(outer) or column  # `the average price of the 5 largest`
        s.read.add(outer)
        ranked = f"{_sorted(q, column, points_up(word, column))} {limit}"
        return f"SELECT {function}({of.value}) FROM (SELECT {of.value} {ranked})"
    averaged, added = s.take(("average", "mean")), s.take(("total", "combined"))
    if column and column.is_time and word in ("most", "least", "fewest"):
        column = None
    if not column and word in ("top", "bottom", "best", "worst", "highest", "lowest", "latest", "earliest"):
        repeated = listed and any(each.columns[0].distinct <= q.table.rows / 10 for each in s.headings[:1])
        if not repeated and s.word(at + 1) not in ("number", "amount"):
            last = word in ("bottom", "worst", "lowest", "latest")
            return f"SELECT {q.shown()} {q.rows()} ORDER BY rowid{' DESC' * last} {limit}"
    if not column:
        group = q.asked()[0]
        q.filters += filters.flags(s)
        if _is_of_a_verb(q, at):
            s.read.add(at + 1)
            if amount := q.any_amount() or s.plain_amount():
                order = f"sum({amount.value}){' DESC' * (word == 'most')} NULLS LAST"
                return f"{_groups(q, group, order)} {limit}"
        if group.distinct < group.filled or not (column := q.amount_or_total()):
            # Values that occur once all tie, and `the most reliable` does not ask how often.
            if group.distinct == group.filled or (graded and at + 1 in s.unexplained()):
                s.doubts.add(HALF_READ)
            elif word not in _BY_COUNT:
                s.doubts.add("nothing is measured")
            order = "count(*)" + " DESC" * (word not in english.LOW | english.LESS)
            return f"{_groups(q, group, order)} {limit}"
        return f"SELECT {group.name} {q.at_end(column, points_up(word, column))}"
    up = points_up(word, column)
    # `What is the highest price?` asks for the price, and `What has the highest price?` for a name.
    lead = set(s.words[: found[0]])
    direct = (
        s.words[0] in english.ORDERS | {"the", "whats"}
        or at < 2
        or s.words[:2] in (["what", verb] for verb in ("is", "was", "are", "were", "the"))
    )
    named = any(
        each.start < at or (each.start <= at + 2 and each.columns[0].sort == "text") for each in s.headings
    )
    itself = itself or (
        direct
        and not named
        and lead.isdisjoint(_HAVING)
        and {"who", "whom"}.isdisjoint(s.words)
        and (column != s.implied(adjective) or any(p in s.words for p in heading_keys(column.heading)))
    )
    shown = [column] if itself else q.asked(anchor)
    q.filters += filters.flags(s)
    names = ", ".join(each.name for each in shown)
    if (averaged or added) and not itself and shown[0].distinct < shown[0].filled:
        figure = f"{'avg' if averaged else 'sum'}({column.value})"
        return (
            f"SELECT {names} {q.rows()} GROUP BY {names} ORDER BY {figure}{' DESC' * up} NULLS LAST {limit}"
        )
    if listed or skip != "1":
        unique = "DISTINCT " * s.take(english.DISTINCT)
        return f"SELECT {unique}{names} {_sorted(q, column, up)} {limit}"
    return f"SELECT DISTINCT {names} {q.at_end(column, up)}"


def end(q: Clauses, listed: int, anchor: Column | None) -> str | None:
    s = q.s
    if (at := s.find(("first", "last", "second", "third"))) is None:
        return None
    s.read.add(at)
    s.use(
        p
        for each in s.headings
        if each.start == at + 1 and is_rank(each.columns[0]) and len(s.headings) > (s.words[0] != "who")
        for p in each.places
    )
    skip = int(english.ORDINALS.get(s.word(at), 1)) - 1
    order = q.in_order(s.word(at) == "last" or s.take(("last",)))
    return (
        f"SELECT {q.shown(anchor)} {q.rows()} ORDER BY {order} LIMIT {listed or 1}"
        + f" OFFSET {skip}" * bool(skip)
    )
