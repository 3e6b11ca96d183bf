"""Reads a question on one table by rule: its conditions, and then the first form that fits it."""

from benchmark_assets.strategies.tables.auto import filters
from benchmark_assets.strategies.tables.auto.clauses import BY_PLACE, Clauses
from benchmark_assets.strategies.tables.auto.figures import count, difference, figure, share
from benchmark_assets.strategies.tables.auto.filters import COMPARATIVES, Filter
from benchmark_assets.strategies.tables.auto.ranking import choice, end, extreme
from benchmark_assets.strategies.tables.auto.sentence import SUPERLATIVES, is_rank, points_up
from benchmark_assets.strategies.tables.auto.truth import truth
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.schema import Column

_ONWARD = ("after", "next", "following", "below", "behind")
_BACK = ("before", "previous", "preceding", "prior", "above", "ahead")


def _relate(q: Clauses) -> Column | None:
    """Makes a condition of `the same X as A`, `more X than A` or `after A`. Gives the column of A."""
    s, name = q.s, q.table.name
    same, than = s.find(("same",)), s.find(COMPARATIVES) if s.find(("than",)) else None
    at = same or than or s.find((*_ONWARD, *_BACK))
    if at is None or not (anchor := q.anchor(at)):
        return None
    word, row = s.word(at), f"FROM {name} WHERE {anchor.sql}"
    if same and (heading := next((each for each in s.headings if each.start > at), None)):
        s.use(heading.places)
        shared = heading.columns[0].name
        sql = f"{shared} IN (SELECT {shared} {row}) AND NOT {anchor.sql}"
    elif than and (column := q.measure(at)):
        up = points_up(word, column) != (is_rank(column) and word in ("higher", "lower"))
        sql = f"{column.value} {'>' if up else '<'} (SELECT {column.value} {row})"
    elif same or than:
        s.doubts.add("a comparison has no heading")
        return None
    else:
        onward = word in _ONWARD
        if word not in ("above", "below") and s.find(BY_PLACE) is None:
            onward ^= q.runs_backward()
        edge = f"(SELECT {'max' if onward else 'min'}(rowid) {row})"
        sql = f"rowid {'>' if onward else '<'} {edge}"
        if q.counted_at() is None and s.find(SUPERLATIVES) is None:
            sql = f"rowid = (SELECT {'min' if onward else 'max'}(rowid) {q.rows(sql)})"
            q.filters = []
            s.take(("first", "last"))
        s.take((*_ONWARD, *_BACK))
    s.read.add(at)
    s.take(("number", "other"))
    q.filters.append(Filter(anchor.column, sql, anchor.span))
    return anchor.column


def cells(q: Clauses, anchor: Column | None) -> str | None:
    s = q.s
    s.take(english.DISTINCT | {"only", "both", "number"} if q.filters else english.DISTINCT)
    excluded = next((each.column for each in q.filters if each.negated and not each.named), None)
    shown = q.shown(anchor or excluded)
    q.filters += filters.flags(s)
    if not q.filters and not any(word in english.DISTINCT for word in s.words):
        s.doubts.add("there is no condition")
    return f"SELECT DISTINCT {shown} {q.rows()}"


def query(q: Clauses) -> str | None:
    s = q.s
    if english.is_yes_or_no(s.words):
        return truth(q)
    listed = s.listed()
    stepping = s.find(("next", "previous")) is not None
    q.read_conditions([] if stepping else filters.bounds(s))
    if sql := difference(q) or choice(q):
        return sql
    anchor = _relate(q)
    ranged = s.find(("range",)) is not None
    return (
        share(q)
        or count(q)
        or (not ranged and extreme(q, listed, anchor))
        or figure(q)
        or end(q, listed, anchor)
        or cells(q, anchor)
    )
