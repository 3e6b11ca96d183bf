"""Reads the conditions of a question: the cells that it names, and its comparisons with numbers and dates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product

from benchmark_assets.strategies.tables.auto.sentence import Sentence, is_amount, is_rank, points_up
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import day_in
from benchmark_assets.strategies.tables.sql.linking import Heading, Span, Value
from benchmark_assets.strategies.tables.sql.schema import Column
from benchmark_tasks.data.sql.names import literal
from benchmark_tasks.data.values import TRUTH

COMPARATIVES = english.MORE | english.LESS | english.RELATIVELY
_FLIPPED = {">": "<=", "<": ">="}
_IN_TIME = ("before", "after", "since", "until", "prior", "earlier", "later", "between")
_MOST_LISTED = 8
_MOST_READINGS = 24

# Counts the rows that meet a condition, up to a few.
Probe = Callable[[str], int]


@dataclass(frozen=True)
class Filter:
    """A condition in SQL. It has a `value` if it names cells, and `named` is the heading beside those."""

    column: Column
    sql: str
    span: Span
    value: Value | None = None
    negated: bool = False
    named: Heading | None = None

    @property
    def is_equality(self) -> bool:
        """Whether it asks for the rows that have its cells."""
        return self.value is not None and not self.negated


@dataclass(frozen=True)
class Bound:
    """A comparison whose column is not known yet. `word` gives the direction, or is `between`."""

    span: Span
    word: str
    limits: tuple[str, ...]
    inclusive: bool = False
    negated: bool = False

    def sql(self, subject: str, column: Column | None = None) -> str:
        limit = self.limits[0]
        if column and column.sort == "date" and not limit.startswith("'"):
            subject = f"CAST(substr({subject}, 1, 4) AS INT)"
        if self.word == "between":
            return f"{subject} BETWEEN {limit} AND {self.limits[1]}"
        up = self.word in english.MORE | english.ABOVE | {"least", "since"}
        if column and self.word in english.RELATIVELY:
            up = points_up(self.word, column)
        sign = ">" if up else "<"
        return f"{subject} {_FLIPPED[sign] if self.negated else sign + '=' * self.inclusive} {limit}"


def _limit(sentence: Sentence, at: int) -> tuple[str, int] | None:
    """The number or date that starts at a place, and where it ends."""
    for length in (3, 2):
        typed = "".join(map("{}{}".format, sentence.gaps[at : at + length], sentence.words[at : at + length]))
        if at + length <= len(sentence.words) and (day := day_in(typed.strip())):
            return literal(day), at + length
    value = next((each for each in sentence.values if at in each.places), None)
    in_a_name = value and len(value.places) > 1 and not all(c.sort == "number" for c in value.cells)
    if (number := sentence.number(at)) is None or at in sentence.read or in_a_name:
        return None
    return number, at + 1 + (sentence.word(at + 1) in english.SCALES)


def _bound(sentence: Sentence, at: int) -> Bound | None:
    if not (found := _limit(sentence, at)):
        return None
    limit, end = found
    word, back = sentence.word, at - 1
    while word(back) in ("the", "a", "an", "of", "to", "year") or any(
        back in h.places
        for h in sentence.headings
        if h.end == at and word(h.start - 1) in english.ABOVE | english.BELOW
    ):
        back -= 1
    if word(back) in ("between", "from"):
        second = _limit(sentence, end + (word(end) in ("and", "to", "through")))
        if second and (
            word(back) == "between" or word(end) in ("to", "through") or "-" in sentence.gaps[end]
        ):
            return Bound(Span(back, second[1]), "between", (limit, second[0]))
    trailing = word(end) in ("or", "and") and word(end + 1) in COMPARATIVES | english.ABOVE | english.BELOW
    opens_another = word(end + 2) == "than" or sentence.number(end + 2) is not None
    if trailing and not opens_another and sentence.is_free(end + 1):
        return Bound(Span(at, end + 2), word(end + 1), (limit,), inclusive=True)
    if word(back) in ("least", "most") and word(back - 1) == "at":
        return Bound(Span(back - 1, end), word(back), (limit,), inclusive=True)
    inclusive = word(back) == "equal" and word(back - 1) == "or"
    back -= 2 * inclusive
    if word(back) in ("than", "then", "that"):
        back = next((place for place in range(back - 1, back - 6, -1) if word(place) in COMPARATIVES), -1)
    elif word(back) not in english.ABOVE | english.BELOW | {"since", "until"}:
        back = -1
    if back < 0:
        return None
    negated = word(back - 1) in ("no", "not") and sentence.is_free(back - 1)
    inclusive = inclusive or word(back) in ("since", "until")
    return Bound(Span(back - negated, end), word(back), (limit,), inclusive, negated)


def bounds(sentence: Sentence) -> list[Bound]:
    found: list[Bound] = []
    for at in range(len(sentence.words)):
        if not (found and at < found[-1].span.end) and (bound := _bound(sentence, at)):
            found.append(bound)
    return found


def _compared(sentence: Sentence, bound: Bound, earlier: Column | None) -> Column | None:
    limit = bound.limits[0]
    timely = bound.word in _IN_TIME and (
        limit.startswith("'") or (len(limit) == 4 and "1500" < limit < "2100")
    )
    if sentence.words[bound.span.end : bound.span.end + 2] == ["years", "old"]:
        sentence.use([bound.span.end + 1])
        return sentence.implied("oldest")
    numbered = [  # In `Was invoice 12 over 10?`, the heading is that of the 12.
        each
        for each in sentence.headings
        if each.end < bound.span.start and sentence.word(each.end).isdecimal()
    ]
    near = sentence.measure_near(bound.span, 1.7, but=numbered)
    if near and not (timely and not near[1].is_time and sentence.time_column()):
        lead = sentence.word(near[0].start - 1)
        asked = near[0].end <= bound.span.start and lead in ("what", "which", "many")
        sentence.use(() if asked else near[0].places)
        return near[1]
    if timely:
        named = (c for each in sentence.headings for c in each.columns[:1] if c.is_time)
        return next(named, None) or sentence.time_column()
    if column := sentence.implied(bound.word):
        return column
    if earlier and sentence.word(bound.span.start - 1) in ("and", "but"):
        return earlier
    if near := sentence.measure_near(bound.span, 5, but=numbered):
        sentence.use(near[0].places)
        return near[1]
    return None


def comparisons(sentence: Sentence, found: Iterable[Bound]) -> list[Filter]:
    filters: list[Filter] = []
    for bound in found:
        if column := _compared(sentence, bound, filters[-1].column if filters else None):
            sentence.use(bound.span.places)
            if is_rank(column) and sentence.word(bound.span.end - 1)[-1].isalpha():  # `higher than 3rd`
                bound = replace(
                    bound, word={"higher": "better", "lower": "worse"}.get(bound.word, bound.word)
                )
            filters.append(Filter(column, bound.sql(column.value, column), bound.span))
    return filters


def against_the_average(s: Sentence) -> list[Filter]:
    """`older than the average`, and `a price above the mean price`."""
    if (mean := s.find(("average", "mean"))) is None:
        return []
    end = mean - 1 - (s.word(mean - 1) == "the")
    words, reach = (COMPARATIVES, 4) if s.word(end) == "than" else (frozenset({"above", "below"}), 1)
    if (at := next((at for at in range(end, end - reach, -1) if s.word(at) in words), None)) is None:
        return []
    near = s.measure_near(span := Span(at, mean + 1), 1.7)
    if not (column := near[1] if near else s.implied(s.word(at))):
        return []
    named = (each for each in s.headings if column in each.columns and s.distance(each, span) <= 1.7)
    s.use([at, mean, *(place for each in named for place in each.places)])
    sign = ">" if points_up(s.word(at), column) else "<"
    return [Filter(column, f"{column.value} {sign} (SELECT avg({column.value}) FROM {column.table})", span)]


def absences(s: Sentence) -> list[Filter]:
    """`no children` is none or zero, and `a missing price` is none."""
    filters = []
    for heading in s.headings:
        column = heading.columns[0]
        denials = s.find_before(heading, ("no", "not", "without", "non", "never"))
        if absent := s.find_before(heading, english.ABSENT):
            sql = f"{column.name} {'NOTNULL' if denials else 'ISNULL'}"
        elif denials and not _truths(column) and (is_amount(column) or column.filled < s.table.rows):
            sql = f"coalesce({column.value}, 0) = 0" if is_amount(column) else f"{column.name} ISNULL"
        else:
            continue
        s.use([*heading.places, *denials, *absent])
        filters.append(Filter(column, sql, heading))
    return filters


def _truths(column: Column) -> dict[bool | None, str]:
    """The two cells of a yes-or-no column, and nothing for any other."""
    truths = {TRUTH.get(cell.lower()): cell for cell in column.samples}
    return truths if column.distinct == 2 and set(truths) == {True, False} else {}


def _equals(column: Column, value: Value) -> str:
    cells = value.cells[column]
    if len(cells) > _MOST_LISTED or (
        not value.whole and len(cells) > 1 and all(value.text.lower() in c.lower() for c in cells)
    ):
        return f"{column.name} LIKE {literal(f'%{value.text}%')}"
    listed = list(map(column.literal, cells))
    return f"{column.name} = {listed[0]}" if len(listed) == 1 else f"{column.name} IN ({', '.join(listed)})"


def _options(sentence: Sentence, value: Value) -> list[tuple[float, Filter]]:
    """The columns that a value may be of, each with a cost. The one that is asked for costs most."""
    negation = min(sentence.find_before(value, english.NEGATIONS, 4), default=None)
    if negation is not None:
        than = sentence.word(negation) != "other" or sentence.word(negation + 1) == "than"
        crossed = any(negation < other.start < value.start for other in sentence.values)
        crossed = crossed or any(  # in `not refunded fares`, the denial is the heading's
            each.start == negation + 1
            and value.cells.keys().isdisjoint(each.columns)
            and (_truths(each.columns[0]) or sentence.word(each.start).endswith("ed"))
            for each in sentence.headings
        )
        negation = negation if than and not crossed else None
    span = Span(value.start if negation is None else negation, value.end)
    options = []
    for place, column in enumerate(value.cells):
        named = [each for each in sentence.headings if column in each.columns]
        heading = min(named, key=lambda each: sentence.distance(each, value), default=None)
        far = sentence.distance(heading, value) if heading else 9
        first = heading is not None and heading == sentence.headings[0] and heading.start < value.start
        cost = (
            min(far, 4)
            + 0.3 * (heading.columns.index(column) if heading else 0)
            + 0.25 * place * (not sentence.table.name)
        )
        if first and (far > 0.7 or len(sentence.headings) == 1):
            cost, heading = (4.5 if len(value.cells) > 1 else cost), None
        cost += 0.2 * (column.distinct < column.filled) - 0.3 * (column.years and len(value.text) == 4)
        sql = _equals(column, value)
        options.append(
            (cost, Filter(column, sql, span, value, negation is not None, heading if far <= 4 else None))
        )
    return sorted(options, key=lambda option: option[0])[:3]


def where(filters: Iterable[Filter]) -> str:
    """Cells of one column are alternatives, and all else must hold together."""
    groups = defaultdict(list)
    for at, each in enumerate(filters):
        sql = f"NOT coalesce({each.sql}, 0)" if each.negated else each.sql
        groups[each.column if each.is_equality else at].append(sql)
    parts = (list(dict.fromkeys(group)) for group in groups.values())
    return " AND ".join(part[0] if len(part) == 1 else f"({' OR '.join(part)})" for part in parts)


def _shared(filters: Sequence[Filter], sentence: Sentence) -> float:
    """A cost for two values in one column, unless they are listed together, when it is a gain."""
    cost = 0.0
    for one, other in pairwise(filters):
        between = set(sentence.words[one.span.end : other.span.start])
        listed = (
            between & {"and", "or", "than"}
            and len(between) < 3
            and not (other.named and other.named != one.named)
        )
        cost += (-2 if listed else 3) * (one.column == other.column)
    return cost


def named_cells(sentence: Sentence, others: Sequence[Filter], probe: Probe) -> list[Filter]:
    """Gives each value a column, so that some row meets them all if any can."""
    choices: list[list[tuple[float, Filter | None]]] = []
    for value in sentence.values:
        options = _options(sentence, value)
        is_number = len(value.places) == 1 and sentence.number(value.start) is not None
        optional = not value.whole or (is_number and not any(each.named for _, each in options))
        choices.append([*options, *[(8.0, None)] * optional])
    readings = []
    for choice in islice(product(*choices), 500):
        filters = [each for _, each in choice if each]
        readings.append((sum(cost for cost, _ in choice) + _shared(filters, sentence), filters))
    readings.sort(key=lambda reading: reading[0])
    met = (each for _, each in readings[:_MOST_READINGS] if not each or probe(where([*others, *each])))
    chosen = next(met, readings[0][1])
    if len(chosen) < len(choices):
        sentence.doubts.add("a value is left out")
    for each in chosen:
        sentence.use([each.span.start] if each.negated else ())
        sentence.use(each.named.places if each.named else ())
        sentence.read.update(each.value.places if each.value else ())
        if each.value and not each.named and each.column.sort == "number" and not each.column.years:
            sentence.doubts.add("a number has no heading")
    sentence.values = []
    return chosen


def unlisted_numbers(sentence: Sentence) -> list[Filter]:
    """A number beside its heading, where it is no cell as typed: `5` of `5 kW`, or `third` for a rank."""
    filters = []
    for at in range(len(sentence.words)):
        number = sentence.number(at) or english.ORDINALS.get(sentence.word(at))
        near = number and sentence.is_free(at) and sentence.measure_near(Span(at, at + 1), 0.7)
        if near and near[1].sort == "number" and sentence.word(at) not in ("first", "one"):
            sentence.use([at, *near[0].places])
            filters.append(Filter(near[1], f"{near[1].value} = {number}", Span(at, at + 1)))
    return filters


def flags(sentence: Sentence) -> list[Filter]:
    """A heading of a yes-or-no column stands for its yes, as in `How many are retired?`."""
    filters = []
    for heading in sentence.headings:
        column = heading.columns[0]
        if truths := _truths(column):
            denial = sentence.find_before(heading, english.NEGATIONS)[-1:]
            sentence.use([*heading.places, *denial])
            filters.append(Filter(column, f"{column.name} = {literal(truths[not denial])}", heading))
    return filters
