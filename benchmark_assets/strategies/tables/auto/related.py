"""Reads a question on several tables by rule: what to show, and how their rows are related."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

from benchmark_assets.strategies.tables.auto import filters
from benchmark_assets.strategies.tables.auto.filters import Bound, Filter
from benchmark_assets.strategies.tables.auto.joins import Joins
from benchmark_assets.strategies.tables.auto.sentence import SUPERLATIVES, points_up
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.linking import Span
from benchmark_assets.strategies.tables.sql.schema import Column
from benchmark_assets.strategies.text.english import word_set

_FUNCTIONS = (
    dict.fromkeys(("maximum", "max", "highest", "largest", "greatest", "biggest"), "max")
    | dict.fromkeys(("minimum", "min", "lowest", "smallest"), "min")
    | {word: name for word, name in english.FIGURES.items() if name in ("avg", "sum")}
)
_DETERMINERS = english.DISTINCT | word_set(
    "the a an all any its their his her corresponding respective also of"
)
_BEFORE_A_THING = english.DISTINCT | word_set("the total number amount count of all types kinds")
_IN_AN_ITEM = _DETERMINERS - {"of"} | {*_FUNCTIONS, "most", "least"} | english.FREQUENT
_SORTING = ("ordered", "order", "sorted", "sort", "ascending", "descending", "alphabetical", "alphabetically")
_COUNTED = re.compile(r"count\(DISTINCT (.+)\)")
_EACH = ("each", "every", "per")
_DENIALS = ("not", "no", "never", "without", "except")


class Related:
    """Each step takes its words from the sentence, and the headings that are left are the ones to show."""

    def __init__(self, joins: Joins) -> None:
        self.s, self._joins = joins.sentence, joins
        self._having = self._order = self._limit = ""
        self._grouped, self._listed = False, self.s.listed()
        self._ranked: Column | None = None
        self._counted: list[str] = []

    def _skip(self, at: int, words: Iterable[str], step: int = 1) -> int:
        while self.s.word(at) in words:
            at += step
        return at

    def _thing_at(self, at: int) -> str | None:
        """Takes the table, or the column of texts, that is named at a place. Gives the SQL that counts it."""
        s = self.s
        start = self._skip(at, _BEFORE_A_THING)
        kinds = not {"types", "kinds"}.isdisjoint(s.words[at:start])
        heading = next((each for each in s.headings if at <= each.start <= start < each.end), None)
        if table := self._joins.table_at(start):
            s.use(range(at, start))
            if kinds:
                s.doubts.add("kinds are counted")
            self._counted.append(table)
            return f"count(DISTINCT {table}.rowid)"
        if heading and (column := self._joins.column(heading)).sort == "text":
            s.use([*range(at, start), *heading.places])
            self._counted.append(column.table)
            return f"count(DISTINCT {column.name})"
        return None

    def _sorting(self) -> None:
        s = self.s
        if (at := s.find(_SORTING)) is None:
            return
        stops = (end for end in range(at + 1, len(s.words)) if "." in s.gaps[end] or "?" in s.gaps[end])
        end = next(stops, len(s.words))
        by = next((each for each in s.headings if at < each.start < end), None)
        ends = [word for word in s.words[at:end] if word in SUPERLATIVES | {"high", "low"}]
        if by and not {"number", "count"} & set(s.words[at : by.start]):
            column = self._joins.column(by)
            down = bool({"descending", "reverse", "decreasing"} & set(s.words)) or bool(
                ends and (ends[0] == "high" or points_up(ends[0], column))
            )
            self._order = column.value + " DESC" * down
            if not any(each.start < at for each in s.headings) and not self._joins.mentions:
                return
        elif not by and s.word(end - 2) == "alphabetical":
            self._order = "1" + " DESC" * ("descending" in s.words or "reverse" in s.words)
        else:
            s.doubts.add("the order is not known")
        s.use(range(at, end))

    def _conditions(self) -> list[Filter]:
        s, plain = self.s, list[Bound]()
        for bound in filters.bounds(s):
            after = bound.span.end
            of_a_table = self._joins.table_at(self._skip(after, english.DISTINCT))
            if (of_a_table or s.word(after) in ("times", "types", "kinds")) and len(bound.limits[0]) < 4:
                s.use(range(bound.span.start, after + (s.word(after) == "times")))
                self._having, self._grouped = bound.sql(self._thing_at(after) or "count(*)"), True
            else:
                plain.append(bound)
        found = filters.against_the_average(s)
        found += filters.comparisons(s, plain)
        found += filters.named_cells(s, [], self._joins.probe)
        return sorted(found + filters.unlisted_numbers(s), key=lambda each: each.span.start)

    def _opens_an_item(self, at: int) -> bool:
        """Whether a word starts one of the things that are asked for."""
        s = self.s
        start = self._skip(at - 1, _IN_AN_ITEM, -1)
        lead = (english.SMALL | english.ORDERS).issuperset(s.words[: start + 1])
        listed = any(mark in gap for gap in s.gaps[start + 1 : at + 1] for mark in ",.?")
        along = s.word(start) in ("with", "as") and s.word(start - 1) in ("along", "together", "well")
        return (
            (lead and s.word(start) not in ("has", "have", "with"))
            or listed
            or along
            or s.word(start) in english.ORDERS | {"and"}
            or (s.word(start) in ("is", "are") and s.word(start - 1) == "what")
        )

    def _ranking(self) -> None:
        s = self.s
        ranks = [
            at
            for at in s.find_all(SUPERLATIVES)
            if not (
                s.word(at) in _FUNCTIONS
                and self._opens_an_item(at)
                and s.measure_near(Span(at, at + 1), 5.6, after=True)
                and s.word(at + 1) != "number"
            )
        ]
        if not ranks:
            return
        at = ranks[-1]
        word = s.word(at)
        s.use(ranks if s.word(ranks[0]) == "top" else [at])
        self._limit = f" LIMIT {self._listed or 1}"
        down = " DESC" * (word not in english.LOW)
        counting = word in ("most", "least", "fewest") or s.word(at + 1) == "number"
        counting = counting and not s.measure_near(Span(at, at + 1), 0, after=True)
        if s.take(english.FREQUENT) or word == "rarest":
            self._order, self._grouped = "count(*)" + down, True
        elif counting and (count := self._thing_at(at + 1)):
            self._order, self._grouped = count + down, True
        else:
            word = "latest" if s.take(("recent", "recently")) else word
            near = s.measure_near(Span(at, at + 1), 1.7, after=True)
            owner = self._joins.table_at(at + 1)
            column = (s.implied(word, owner) if owner or not near else None) or (
                near and self._joins.column(near[0])
            )
            if not column:
                s.doubts.add("nothing is measured")
                self._order, self._grouped = "count(*)" + down, True
                return
            if near and column in near[0].columns:
                s.use(near[0].places)
                self._ranked = column
            value = column.value
            if (added := s.find(("total", "average"))) is not None and added > at:
                s.use([added])
                value, self._grouped = f"{_FUNCTIONS[s.word(added)]}({value})", True
            self._order = value + (" DESC" if points_up(word, column) else " NULLS LAST")

    def _figures(self) -> dict[int, str]:
        """The counts, sums and extremes to show, by their place in the question."""
        s, shown = self.s, dict[int, str]()
        for at, word in enumerate(s.words):
            if word == "number" and any(each.end == at for each in s.headings) and "," not in s.gaps[at]:
                s.read.add(at)  # `phone number`
            asks = (word == "many" and s.word(at - 1) == "how") or word in ("number", "count")
            if asks and s.is_free(at):
                s.use([at, *[at - 1] * (s.word(at - 1) == "total")])
                s.take(("number",) if word == "count" and s.word(at + 2) == "number" else ())
                before = len(self._counted)
                if count := self._thing_at(at + 1):
                    self._counted.insert(0, self._counted.pop(before))
                elif shown:
                    continue
                elif not self._grouped:
                    s.doubts.add("nothing is counted")
                shown[at] = count or "count(*)"
        if shown and not any(each.columns[0].sort == "number" for each in s.headings):
            s.take(("total",))
        measured = []
        for at in s.find_all(_FUNCTIONS):
            heading = next((each for each in s.headings if each.start > at), None)
            if heading and heading.columns[0].sort != "text":
                shown[at] = f"{_FUNCTIONS[s.word(at)]}({heading.columns[0].value})"
                measured += [at, *heading.places]
        s.use(measured)
        return shown

    def _columns(self, figures: dict[int, str]) -> dict[int, Column]:
        s, joins = self.s, self._joins
        shown = {}
        for heading in s.headings:
            start = heading.start - bool(joins.table_at(heading.start - 1))
            if not self._opens_an_item(start) and s.word(start - 1) not in (*_EACH, "which"):
                s.doubts.add("a heading is left out")
            else:
                shown[heading.start] = joins.column(heading)
        for span, table in joins.mentions.items():
            each = bool(figures) and s.word(span.start - 1) in _EACH
            owns = (
                any(h.start == span.end for h in s.headings)
                or table in self._counted
                or any(c.table == table for c in shown.values())
            )
            listed = self._opens_an_item(span.start) and (
                s.word(self._skip(span.start - 1, _DETERMINERS, -1)) == "and" or not (shown or figures)
            )
            if not owns and (listed or (each and not shown)):
                shown[span.start] = joins.label(table)
        s.use(at for heading in s.headings for at in heading.places)
        s.take((*_EACH, *english.DISTINCT))
        return shown

    def _where(self, found: list[Filter]) -> str:
        between = [
            set(self.s.words[one.span.end : other.span.start]) for one, other in itertools.pairwise(found)
        ]
        if len(found) == 2 and "or" in between[0]:
            return f"({filters.where(found[:1])} OR {filters.where(found[1:])})"
        if any("or" in each for each in between):
            self.s.doubts.add("an alternative is left out")
        return filters.where(found)

    def query(self) -> str | None:
        s, joins = self.s, self._joins
        self._sorting()
        found = self._conditions()
        self._ranking()
        figures = self._figures()
        columns = self._columns(figures)
        if not (columns or figures):
            if not self._ranked:
                return None
            columns = {0: self._ranked}
        if self._order.startswith("count(*)") and len({column.table for column in columns.values()}) > 1:
            s.doubts.add("it is not known what is counted")
        items = figures | {at: column.name for at, column in columns.items()}
        shown = ", ".join(dict.fromkeys(items[at] for at in sorted(items)))
        plain = ", ".join(dict.fromkeys(column.name for column in columns.values()))
        subject = joins.subject([*(column.table for column in columns.values()), *self._counted])
        # A subject that is not named as a table goes by its shown column, as `countries` of singers does.
        by_row = subject in joins.mentions.values() or not columns
        identity = f"{subject}.rowid" if by_row else next(iter(columns.values())).name
        if self._having and not columns and (counted := _COUNTED.fullmatch(shown)):
            identity = counted[1]

        def among(kept: list[Filter], tables: Iterable[str]) -> str:
            condition = self._where(kept)
            rows = joins.of(subject, tables, condition) + f" WHERE {condition}" * bool(condition)
            return f"(SELECT {identity} {rows})"

        tables, tests = list(joins.mentions.values()), []
        denied = next((each for each in found if each.negated and each.column.table != subject), None)
        denial = denied.span.start if denied else s.find(_DENIALS)
        if denial is not None and not self._having:
            beyond = [
                table for span, table in joins.mentions.items() if span.start > denial and table != subject
            ]
            inner = [replace(each, negated=False) for each in found if each.span.end > denial]
            if beyond or inner:
                s.read.add(denial)
                tests.append(f"{identity} NOT IN {among(inner, beyond)}")
                found = [each for each in found if each.span.end <= denial]
                tables = [table for table in tables if table not in beyond]
        both = s.take(("both",))
        if (
            len(found) == 2
            and found[0].column == found[1].column
            and "or" not in s.words[found[0].span.end : found[1].span.start]
        ):
            exclusive = found[0].value or not joins.probe(filters.where(found))
            if exclusive and (
                both or not found[0].value or (found[0].column.table != subject and not figures)
            ):
                tests += [f"{identity} IN {among([each], ())}" for each in found]
                found, tables = [], []
        elif both:
            s.doubts.add("both is left out")
        if self._having and figures and not columns:
            inner_rows = among(found, tables)[:-1]
            tests.append(f"{identity} IN {inner_rows} GROUP BY {identity} HAVING {self._having})")
            found, tables, self._having, self._grouped = [], [], "", False
        elif (
            figures
            and not columns
            and not self._limit
            and set(tables) - {subject}
            and all(f"{subject}." in each and "count" not in each for each in figures.values())
        ):
            # A join would count a row once for each match.
            tests.append(f"{identity} IN {among(found, tables)}")
            found, tables = [], []
        if self._limit and figures and not columns:
            s.doubts.add("a figure is of a ranking")
        condition = " AND ".join(filter(None, [self._where(found), *tests]))
        grouped = columns and (
            self._grouped
            or any(not each.startswith(("max", "min")) for each in figures.values())
            or (figures and not set(_EACH).isdisjoint(s.words))
        )
        by_heading = any(
            s.word(at - 1) in _EACH and at not in {span.start for span in joins.mentions} for at in columns
        )
        if identity.endswith(".rowid") and self._counted and subject not in self._counted and not by_heading:
            plain = f"{identity}, {plain}"  # two rows may have one name
        group = plain if grouped else ""
        clauses = {"WHERE": condition, "GROUP BY": group, "HAVING": self._having, "ORDER BY": self._order}
        rest = "".join(f" {name} {clause}" for name, clause in clauses.items() if clause)
        source = joins.of(subject, tables, f"{shown} {self._where(found)} {self._having} {self._order}")
        if "JOIN" not in source:
            shown, rest = (
                each.replace(f"count(DISTINCT {subject}.rowid)", "count(*)") for each in (shown, rest)
            )
        unique = "DISTINCT " * (not (figures or grouped or self._limit))
        return f"SELECT {unique}{shown} {source}{rest}{self._limit}"
