"""The clauses of a query on one table, as they are read from a question."""

from benchmark_assets.strategies.tables.auto import filters
from benchmark_assets.strategies.tables.auto.filters import COMPARATIVES, Bound, Filter, Probe, where
from benchmark_assets.strategies.tables.auto.sentence import (
    HALF_READ,
    SUPERLATIVES,
    Sentence,
    is_about,
    is_amount,
)
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import heading_keys
from benchmark_assets.strategies.tables.sql.linking import Span
from benchmark_assets.strategies.tables.sql.schema import Column

BY_PLACE = ("listed", "list", "chart", "table", "entry", "row")


def _is_when(column: Column) -> bool:
    return column.is_time or is_about(column, english.WHEN)


def _is_who(column: Column) -> bool:
    last = "".join(heading_keys(column.heading)[-1:])
    return is_about(column, english.WHO) or last.endswith(english.PEOPLE_ENDINGS)


class Clauses:
    """`filters` are the conditions so far. Each method takes from the sentence the words that it reads."""

    def __init__(self, sentence: Sentence, probe: Probe) -> None:
        self.s, self.table, self.probe = sentence, sentence.table, probe
        self.filters: list[Filter] = []

    def rows(self, *more: str, only: list[Filter] | None = None) -> str:
        conditions = [each for each in (where(self.filters if only is None else only), *more) if each]
        return f"FROM {self.table.name}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")

    def _label(self) -> Column:
        """The column that a row goes by, or the one that `who`, `when` or `where` asks for."""
        s, fixed = self.s, {each.column for each in self.filters if each.is_equality}
        free = [column for column in self.table.columns if column not in fixed and column.filled]
        asking = next((word for word in s.words if word in english.ASKING), "")
        texts = sorted((column for column in free if column.sort == "text"), key=lambda column: column.is_id)
        fits = {
            "when": sorted(filter(_is_when, free), key=lambda c: not is_about(c, ("date",))),
            "where": [c for word in english.WHERE for c in texts if is_about(c, (word,))],
            "who": [c for c in texts if _is_who(c) and c.distinct > 2],
        }.get(asking)
        if not fits:
            s.doubts.add("no heading is asked for")
            if asking == "what" and any(column.names_rows for column in fixed):  # `What does A run on?`
                s.doubts.add(HALF_READ)
        varied = [column for column in texts if column.distinct > 0.6 * self.table.rows]
        return (fits or varied or texts or free or self.table.columns)[0]

    def asked(self, otherwise: Column | None = None) -> list[Column]:
        """The columns to show: the first heading after the asking word, and those listed with it."""
        s = self.s
        asking = (
            at for at, word in enumerate(s.words) if word in english.ASKING and (at == 0 or word != "when")
        )
        at = next(asking, 0)
        if s.word(at) in ("who", "where", "which") and at and s.words[0] in english.ORDERS:
            at = 0
        fixed = {each.column for each in self.filters if each.is_equality} - {otherwise}
        left = sorted(
            (each for each in s.headings if not fixed.issuperset(each.columns)),
            key=lambda each: each.start < at,
        )
        if s.word(at) in ("who", "when"):
            left = [
                each
                for each in left
                if (_is_when(each.columns[0]) if s.word(at) == "when" else each.columns[0].sort == "text")
                or (each.whole and s.word(each.start - 1) == "the" and each.start <= at + 3)
            ]
        if at == len(s.words) - 1:  # `had a score of what?`
            left.reverse()
        if not left:
            degree = s.implied(english.DEGREES.get(s.word(at + 1), "")) if s.word(at) == "how" else None
            return [degree or otherwise or self._label()]
        chosen = left[:1]
        for each in left[1:]:
            between = s.words[chosen[-1].end : each.start]
            if each.start < chosen[-1].end:
                break
            if not between and "," not in s.gaps[each.start] and (each.whole or not chosen[-1].whole):
                s.use(chosen[-1].places)  # in `the team captain`, the last noun is the thing
                if (
                    s.word(each.start) not in ("name", "names", "number")
                    and not s.word(each.start).endswith("ed")
                    and s.word(chosen[-1].start - 1) not in ("which", "what")
                ):
                    chosen[-1] = each
                s.use(each.places)
            elif set(between) <= {"and", "the", "their", "its"} and (
                "and" in between or "," in s.gaps[chosen[-1].end]
            ):
                chosen.append(each)
            elif (
                s.word(chosen[-1].start) in ("name", "names")
                and set(between) <= {"of", "the", "all"}
                and not chosen[-1].whole
            ):
                s.use(chosen[-1].places)
                chosen[-1] = each
            else:
                break
        if not all(each.whole for each in chosen):
            s.doubts.add("a heading is named in part")
        s.use(at for each in chosen for at in each.places)
        return [next((c for c in each.columns if c not in fixed), each.columns[0]) for each in chosen]

    def shown(self, otherwise: Column | None = None) -> str:
        return ", ".join(column.name for column in self.asked(otherwise))

    def measure(self, at: int, reach: float = 2.7) -> Column | None:
        """The column of numbers that the word at a place is about."""
        s, span = self.s, Span(at, at + 1)
        by = next(
            (place for place in range(at, len(s.words)) if s.word(place) in ("by", "based", "terms")), None
        )
        near = s.measure_near(span, reach, after=True) or (
            s.measure_near(Span(by, by + 1), 1.7, after=True) if by else None
        )
        implied = s.implied(s.word(at))
        if not near and implied and s.word(at) not in ("best", "worst", "top", "bottom"):
            return implied
        before = s.measure_near(span, 1.7)
        if not near and before and s.word(before[0].start - 1) not in ("what", "which"):
            near = before
        if not near:
            return implied
        heading, column = near
        s.use(heading.places)
        for each in s.headings:  # `total points`
            if each.start == heading.end and s.word(heading.start) == "total" and is_amount(each.columns[0]):
                s.use(each.places)
                return each.columns[0]
        return column

    def any_amount(self) -> Column | None:
        """Takes the last heading that names an amount."""
        named = [each for each in self.s.headings if is_amount(each.columns[0])]
        if not named:
            return None
        self.s.use(named[-1].places)
        return named[-1].columns[0]

    def amount_or_total(self) -> Column | None:
        totals = (c for c in self.table.columns if is_amount(c) and is_about(c, ("total",)))
        return self.any_amount() or next(totals, None)

    def pair(self) -> tuple[Filter, Filter] | None:
        """Two cells of one column, which are then no longer conditions."""
        named = [each for each in self.filters if each.is_equality]
        for at, one in enumerate(named):
            for other in (each for each in named[at + 1 :] if each.column == one.column):
                self.filters = [each for each in self.filters if each not in (one, other)]
                return one, other
        return None

    def counted_at(self) -> int | None:
        """Where the thing to be counted starts, if a count is asked for."""
        s = self.s
        for at, word in enumerate(s.words):
            if (word in ("many", "much") and s.word(at - 1) == "how") or (word == "count" and at == 0):
                return at + 1
            if word in ("number", "amount", "count") and s.word(at + 1) == "of" and s.is_free(at):
                ranked = SUPERLATIVES | COMPARATIVES | {"same", "average"}
                asked = all(w in english.SMALL | english.ORDERS | {"total", "whats"} for w in s.words[:at])
                if asked and ranked.isdisjoint(s.words[max(at - 2, 0) : at]) and "who" not in s.words[:at]:
                    return at + 2
        return None

    def of_each(self, pair: tuple[Filter, Filter], figure: str) -> list[str]:
        return [f"(SELECT {figure} {self.rows(each.sql)})" for each in pair]

    def anchor(self, at: int) -> Filter | None:
        """Takes the named row that others are compared with: the first after a place, or else the last."""
        named = [each for each in self.filters if each.value]
        anchor = next((each for each in named if each.span.start > at), named[-1] if named else None)
        if anchor:
            self.filters = [
                each for each in self.filters if each.value is None or each.column != anchor.column
            ]
        return anchor

    def runs_backward(self) -> bool:
        """Whether the table lists the newest first."""
        if not (time := self.s.time_column()):
            return False
        first = f"(SELECT {time.value} FROM {self.table.name} WHERE {time.value} NOTNULL LIMIT 1)"
        return not self.probe(f"{time.value} > {first}") and bool(self.probe(f"{time.value} < {first}"))

    def in_order(self, last: bool) -> str:
        backward = self.s.find(BY_PLACE) is None and self.runs_backward()
        return "rowid" + " DESC" * (last != backward)

    def is_end(self, column: Column, up: bool) -> str:
        return f"{column.value} = (SELECT {'max' if up else 'min'}({column.value}) {self.rows()})"

    def at_end(self, column: Column, up: bool) -> str:
        return self.rows(self.is_end(column, up))

    def read_conditions(self, bounds: list[Bound]) -> None:
        self.filters = filters.comparisons(self.s, bounds) + filters.against_the_average(self.s)
        self.filters += filters.named_cells(self.s, self.filters, self.probe)
        self.filters += filters.unlisted_numbers(self.s) + filters.absences(self.s)
