"""Reads the questions on one table that ask for a yes or a no."""

from dataclasses import replace

from benchmark_assets.strategies.tables.auto import filters
from benchmark_assets.strategies.tables.auto.clauses import Clauses
from benchmark_assets.strategies.tables.auto.figures import count, figure
from benchmark_assets.strategies.tables.auto.filters import COMPARATIVES, Bound, Filter, where
from benchmark_assets.strategies.tables.auto.ranking import extreme
from benchmark_assets.strategies.tables.auto.sentence import HALF_READ, SUPERLATIVES, points_up
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.linking import Span


def _of_the_extreme(q: Clauses, at: int, bounds: list[Bound]) -> str | None:
    """`Does the dearest part weigh over 5?`, `Is A the dearest?` and `Is the dearest also the heaviest?`"""
    s = q.s
    frequent = s.find(english.FREQUENT) is not None
    column = None if frequent else q.measure(at)
    averaged = s.word(at + 1) in ("average", "mean", "total")
    if column and not averaged:
        s.read.add(at)
        q.read_conditions(bounds)
        q.filters += filters.flags(s)
        claims, q.filters = q.filters, []
        tests = [where(claims)] * bool(claims)
        if (second := s.find(SUPERLATIVES)) is not None and (other := q.measure(second)):
            s.read.add(second)
            s.take(("same",))
            tests.append(q.is_end(other, points_up(s.word(second), other)))
        tests.append(q.is_end(column, points_up(s.word(at), column)))
        return f"SELECT EXISTS (SELECT 1 {q.rows(*tests)})" if tests[1:] else None
    q.read_conditions(bounds)
    if not (claim := q.anchor(0)):
        return None
    s.read.add(at)
    s.take({"average", "mean", "total", "number"} | english.FREQUENT)
    figure = f"{english.FIGURES[s.word(at + 1)]}({column.value})" if column else "count(*)"
    name, order = claim.column.name, figure + " DESC" * (s.word(at) not in english.LOW)
    return f"SELECT {claim.sql} {q.rows(f'{name} NOTNULL')} GROUP BY {name} ORDER BY {order} LIMIT 1"


def _against_a_number(q: Clauses, at: int, bounds: list[Bound], last: int) -> str | None:
    """`Is the average price over 5?`"""
    s = q.s
    bound, number = bounds.pop() if bounds else None, s.number(last) or ""
    s.use(bound.span.places if bound else [last])
    s.take(("equal", "exactly"))
    q.read_conditions(bounds)
    is_figure = s.word(at) in english.FIGURES
    inner = (figure(q) or count(q)) if is_figure else extreme(q, 0, None, itself=True)
    if is_figure and not inner and bound and (column := s.implied(bound.word)) and s.take(("average",)):
        inner = f"SELECT avg({column.value}) {q.rows()}"
    if bound and bound.word in english.RELATIVELY:
        bound = replace(bound, word="more" if bound.word in ("older", "better", "faster") else "less")
    places = len(number.partition(".")[2]) or 2
    return inner and (
        f"SELECT {bound.sql(f'({inner})')}" if bound else f"SELECT round(({inner}), {places}) = {number}"
    )


def _one_against_another(q: Clauses, at: int) -> str | None:
    """`Are there more A than B?`, `Is A dearer than B?` and `Is the mean of X above that of Y?`"""
    s = q.s
    s.read.add(at)
    s.take(("number", "total"))
    function = "avg" if s.take(("average", "mean")) else "sum"
    q.filters += (flagged := filters.flags(s))
    sides = [each for each in q.filters if each.value or each in flagged]
    if not (pair := q.pair()) and sides:
        if not sides[1:]:  # the other side is the rest
            s.take(english.NEGATIONS)
            sides.append(replace(sides[0], sql=f"NOT {sides[0].sql}"))
        pair = sides[0], sides[-1]
        q.filters = [each for each in q.filters if each not in pair]
    column = q.any_amount() or q.measure(at)
    sign = ">" if (points_up(s.word(at), column) if column else s.word(at) in english.MORE) else "<"
    if pair:
        if column == pair[0].column:  # `Was invoice 12 more than 10?` does not ask if 12 is
            s.doubts.add(HALF_READ)
        s.use(p for each in s.headings if column in each.columns for p in each.places)
        one, other = q.of_each(pair, f"{function}({column.value})" if column else "count(*)")
        return f"SELECT {one} {sign} {other}"
    if column and (first := q.any_amount()):
        if function == "sum" and not {"any", "there"}.isdisjoint(s.words):
            return f"SELECT EXISTS (SELECT 1 {q.rows(f'{first.value} {sign} {column.value}')})"
        return f"SELECT {function}({first.value}) {sign} {function}({column.value}) {q.rows()}"
    return None


def truth(q: Clauses) -> str | None:
    """A yes-or-no question: a figure against a number or against another, or whether some rows exist."""
    s = q.s
    bounds = filters.bounds(s)
    bounded = {at for bound in bounds for at in bound.span.places}
    found = s.find_all({*SUPERLATIVES, *english.FIGURES})
    figures = [at for at in found if at not in bounded and s.word(at - 1) != "on"]
    numbers = [at for at in range(len(s.words)) if s.number(at) is not None and s.word(at) != "one"]
    if figures and s.word(figures[0]) in SUPERLATIVES:
        measures = {each.columns[0] for each in s.headings if each.whole and each.columns[0].sort != "text"}
        has = not {"with", "has", "have", "who"}.isdisjoint(s.words[: figures[0]])
        owned = has or s.implied(s.word(figures[0])) not in (None, *measures)
        if not numbers or (measures and owned) or len(measures) > 1:
            return _of_the_extreme(q, figures[0], bounds)
    if figures and numbers:
        return _against_a_number(q, figures[0], bounds, numbers[-1])
    of_the_table = {"there", "the", "dataset", "we", "have", "contain"}
    many = next((each for each in bounds if of_the_table.issuperset(s.words[1 : each.span.start])), None)
    if many:
        s.use(many.span.places)
    q.read_conditions([each for each in bounds if each != many])
    if (at := s.find(COMPARATIVES)) is not None and s.find(("than",)) is not None:
        return _one_against_another(q, at)
    q.filters += filters.flags(s)
    if many:
        counted = next((each for each in s.headings if 0 <= each.start - many.span.end <= 1), None)
        if counted and (counted.columns[0].sort == "text" or s.take(english.DISTINCT)):
            s.use(counted.places)
            s.take(english.DISTINCT)
            return f"SELECT {many.sql(f'count(DISTINCT {counted.columns[0].name})')} {q.rows()}"
        return f"SELECT {many.sql('count(*)')} {q.rows()}"
    if s.headings and s.take(("negative",)) and (column := q.any_amount()):
        q.filters.append(Filter(column, f"{column.value} < 0", Span(len(s.words), len(s.words))))
    if not q.filters:
        if s.headings and s.take(("same",)):
            return f"SELECT count(DISTINCT {q.asked()[0].name}) = 1 {q.rows()}"
        return None
    if s.find(("any",)) is None and s.take(("all", "every", "everyone", "always")):
        *given, claim = sorted(q.filters, key=lambda each: each.span.start)
        return f"SELECT NOT EXISTS (SELECT 1 {q.rows(f'NOT coalesce({where([claim])}, 0)', only=given)})"
    return f"SELECT EXISTS (SELECT 1 {q.rows()})"
