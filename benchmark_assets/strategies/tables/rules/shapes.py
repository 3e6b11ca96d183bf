"""Works out what is asked of a table, if the terms that no filter took have a known shape."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.tables.rules import english
from benchmark_assets.strategies.tables.rules.figures import FUNCTIONS
from benchmark_assets.strategies.tables.rules.filters import Filter, implied, numbers, only, require
from benchmark_assets.strategies.tables.rules.frames import ID, Column
from benchmark_assets.strategies.tables.rules.reading import MOST_VALUES, Reading, Result
from benchmark_assets.strategies.tables.rules.terms import NotUnderstoodError, Term
from benchmark_assets.strategies.tables.wording import SIGNS

# Each term is one letter, so that a shape is a regular expression.
_LETTERS = {
    "heading": "H", "rows": "R", "name": "N", "who": "W", "when": "T", "count": "C", "number of": "C",
    "distinct": "D", "total": "S", "mean": "A", "median": "A", "highest": "X", "lowest": "X", "top": "P",
    "common": "F", "first": "O", "last": "O", "after": "B", "before": "B", "more": "M", "less": "M",
    "than": "t", "same": "E", "difference": "G", "between": "b", "each": "e", "only": "o", "other": "x",
    "number": "9", "cell": "9", "range": "g", "all": "a", "how much": "Q",
}  # fmt: skip


class Solver(Reading):
    """Each method answers one shape, from the terms that the groups of its pattern matched."""

    def result(self) -> Result:
        terms = self._asked()
        require(self._words[0] != "where")
        require(
            not any("and" in term.gap for term in terms if term.role in FUNCTIONS)
            or "difference" in self._words
        )
        shape = "".join(_LETTERS.get(term.role, "?") for term in terms)
        whether = self._words[0] in english.ASKS_WHETHER and self._words[1:2] != ["you"]
        for pattern, solve in _WHETHER if whether else _SHAPES:
            if match := re.fullmatch(pattern, shape):
                found = solve(self, *(terms[slice(*match.span(n + 1))] for n in range(match.re.groups)))
                require(0 < len(found.answer) <= MOST_VALUES and all(found.answer))
                return found
        raise NotUnderstoodError

    def pick(self, asked: list[Term]) -> Result:
        columns = self._columns(asked) if asked else [self._column(Term("name", []))]
        require(
            self.filters or any(term.role in ("rows", "all") for term in self._all) or "list" in self._words
        )
        require(not self._is_given(*columns))
        require(asked or (self._words[0] == "which" and not any(each.values for each in self.filters)))
        require(
            all(each.sort == "number" for each in columns) or asked[:1] == [] or asked[0].role != "how much"
        )
        return self._cells(columns, np.flatnonzero(self._rows))

    def distinct(self, counted: list[Term], asked: list[Term]) -> Result:
        groups = self._groups(column := self._column(asked[0]))
        if counted:
            return self._figure(f"number of different {column.label}", len(groups))
        return Result(list(groups), self._said(f"different {column.label}"))

    def count(self, totalled: list[Term], asked: list[Term]) -> Result:
        """Counts rows. "How many" of a column of amounts is their sum."""
        headings = [self._column(term) for term in asked if term.role == "heading"]
        size = int(self._rows.sum())
        if headings and asked[0].role == "heading":
            column = only(headings)
            if column.sort == "number" and not column.is_years and column.label != ID:
                require((not english.is_rank(column.label) and self.filters) or totalled)
                if size == 1:
                    return self._cells([column], np.flatnonzero(self._rows))
                values = self._known(column)[1]
                require(not (np.diff(values) == 1).all())  # games 1, 2 and 3 are not six games
                return self._figure(f"total {column.label}", FUNCTIONS["total"](values))
            require(size == len(self._groups(column)) and (size > 1 or column is self.frame.title))
        else:
            require(not headings and (asked or self.filters))
        require(size or not any(each.values for each in self.filters) or len(self.filters) > 1)
        if "amount" in self._words:  # "the amount of the claims" may be what they come to
            require(all(each.sort != "number" or each.label == ID for each in self.frame.columns.values()))
        return self._figure("number of rows", size)

    def aggregate(self, how: list[Term], asked: list[Term]) -> Result:
        column, name = self._column(asked[0]), how[0].role
        require(column.sort == "number" and not self._is_given(column))
        return self._figure(f"{name} {column.label}", FUNCTIONS[name](self._known(column)[1]))

    def spread(self, asked: list[Term]) -> Result:
        require((column := only(list({self._column(term) for term in asked}))).sort == "number")
        return self._figure(f"range of {column.label}", float(np.ptp(self._known(column)[1])))

    def _leaders(self, scores: np.ndarray, how: Term, many: list[Term]) -> np.ndarray:
        """The places of the best scores. A tie at the edge of a top few has no one answer."""
        order = np.argsort(scores if how.role in ("lowest", "less", "first") else -scores, kind="stable")
        if not many:
            return np.flatnonzero(scores == scores[order[0]])
        count = int(many[0].number or 0)
        require(
            many[0].text != "one" and len(many) == 1 and 0 < count == many[0].number and count <= len(order)
        )
        require(count == len(order) or scores[order[count - 1]] != scores[order[count]])
        return order[:count]

    def _leading(self, scores: Mapping[str, float], how: Term, many: list[Term]) -> list[str]:
        return [list(scores)[at] for at in self._leaders(np.array(list(scores.values())), how, many)]

    def _measure(self, how: Term, by: list[Term]) -> Column:
        column = self._column(by[0]) if by else only(implied(how.text, self.frame))
        require(not english.is_rank(column.label, how.text))
        require(column.is_time or not (by and how.text in english.IN_TIME))
        require(how.text not in english.OF_AMOUNT or not column.is_time)
        require(how.text not in english.OF_AGE or column in implied(how.text, self.frame))
        return column

    def extreme(self, many: list[Term], how: list[Term], more: list[Term], by: list[Term]) -> Result:
        """The highest value of a column, or the row that "the cheapest part" means."""
        if self._words[0] == "which":
            require("has" in self._words)
            return self.best(many + more, [Term("name", [])], [], how, [], by)
        if by[0].role == "rows" or (
            self._column(by[0]).sort == "text" and how[0].text not in english.IN_TIME
        ):
            return self.best(many + more, by, [], how, [], [])
        places, values = self._known(column := self._measure(how[0], by))
        if many or more:
            rows = places[np.argsort(values * (1 if how[0].role == "lowest" else -1), kind="stable")]
            require(0 < (count := int((many + more)[0].number or 0)) <= len(rows))
        else:
            rows, count = places[self._leaders(values, how[0], [])], 1
        said = self._said(f"{how[0].role} {column.label}")
        return Result([column.text(row) for row in rows[:count]], said, rows[:count].tolist(), [column.label])

    def best(
        self,
        many: list[Term],
        asked: list[Term],
        more: list[Term],
        how: list[Term],
        of: list[Term],
        by: list[Term],
    ) -> Result:
        """The row or the group with the most or the least of something."""
        many, columns = many + more, self._columns(asked)
        amount = how[0].text in english.OF_AMOUNT or any(term.role in ("count", "number of") for term in of)
        of = [term for term in of if term.role in FUNCTIONS]
        if amount and not of and (not by or by[0].role == "rows" or by[0].columns == [self.frame.title]):
            return self.commonest(many, how, asked)
        column = self._measure(how[0], [term for term in by if term.role == "heading"])
        places, values = self._known(column)
        require(len(places) > 1)
        rows = places[self._leaders(values, how[0], many)]
        found = self._cells(
            columns, rows, f"{columns[0].label} with the {how[0].role} {column.label}", column
        )
        if of or amount:
            name = of[0].role if of else "total"
            leaders = self._leading(self._scores(name, column, columns[0]), how[0], many)
            if of:
                said = f"{only(columns).label} with the {how[0].role} {name} {column.label}"
                return Result(leaders, self._said(said))
            require(set(leaders) <= set(found.answer))  # "the most goals" may be of a row or of a group
        return found

    def commonest(self, many: list[Term], how: list[Term], asked: list[Term]) -> Result:
        require(how[0].text in english.OF_AMOUNT)
        groups = self._groups(column := only(self._columns(asked)))
        sizes = {key: len(rows) for key, rows in groups.items()}
        leaders = self._leading(sizes, how[0], many)
        require(max(sizes.values()) > 1 and (many or len(leaders) == 1))
        end = "least" if how[0].role == "lowest" else "most"
        return Result(leaders, self._said(f"{end} common {column.label}"))

    def _in_order(self, rows: np.ndarray) -> np.ndarray:
        """The rows as the table lists them, unless "first" may mean the earliest and that is another."""
        frame = self.frame
        require(frame.places.all() and not frame.has_versions)
        order = np.argsort(frame.places, kind="stable")
        if english.OF_LISTING.isdisjoint(self._words):
            for column in frame.columns.values():
                if column.is_time:
                    times = column.values[order]
                    require((np.diff(times[~np.isnan(times)]) >= 0).all())
        return np.compress(rows[order], order)

    def end(self, asked: list[Term], how: list[Term], more: list[Term]) -> Result:
        columns = self._columns(asked + more)
        require(not self._is_given(*columns))
        require(not english.is_rank(columns[0].label))
        rows = self._in_order(self._rows)
        require(len(rows) > 1)
        return self._cells(
            columns, rows[:1] if how[0].role == "first" else rows[-1:], f"{how[0].role} {columns[0].label}"
        )

    def neighbour(self, asked: list[Term]) -> Result:
        require(len(self.filters) == 1 and len((named := self.filters[0]).values) == 1)
        ways = {term.role for term in asked if term.role in ("after", "before")}
        asked = [term for term in asked if term.role in ("heading", "rows", "when")]
        require(len(ways) == 1)
        columns = self._columns(asked) if asked else [named.column]
        rows = self._in_order(self._current).tolist()
        at = rows.index(self._one_row(named, named.rows)) + (1 if "after" in ways else -1)
        require(0 <= at < len(rows))
        found = self._cells(columns, np.array([rows[at]]))
        found.said = f"{columns[0].label} in the row {ways.pop()} {named.said}"
        return found

    def _pair(self, column: Column) -> tuple[Filter, list[int], list[float]]:
        """The two rows that are set against each other, and their values."""
        pairs = [each for each in self.filters if len(each.values) == 2]
        require(len(pairs) == 1)
        rows = [self._one_row(pairs[0], values) for values in pairs[0].values]
        require(len(self._known(column)[0]) == 2)
        return pairs[0], rows, [float(column.values[row]) for row in rows]

    def difference(self, by: list[Term]) -> Result:
        require((column := self._column(by[0])).sort == "number")
        _, rows, (one, other) = self._pair(column)
        found = self._figure(f"difference in {column.label}", abs(one - other))
        return Result(found.answer, found.said, rows, [column.label])

    def either(self, how: list[Term], by: list[Term]) -> Result:
        pair, rows, values = self._pair(column := self._measure(how[0], by))
        require(values[0] != values[1])
        row = rows[int(self._leaders(np.array(values), how[0], [])[0])]
        return Result(
            [pair.column.text(row)], self._said(f"{how[0].text} {column.label}"), rows, [column.label]
        )

    def relative(self, counted: list[Term], asked: list[Term], how: list[Term], by: list[Term]) -> Result:
        """The rows with more, less or as much of something as a named row."""
        require(len(self.filters) == 1 and len((named := self.filters[0]).values) == 1)
        row = self._one_row(named, named.rows)
        if how[0].role == "same":
            column = self._column(by[0])
            rows = self._current & (column.codes == column.codes[row]) & ~named.rows
        else:
            values = numbers(self.frame, column := self._measure(how[0], by), self._current)
            rows = self._current & SIGNS[">" if how[0].role == "more" else "<"](values, values[row])
        what = f"with {how[0].text} {column.label} {'as' if how[0].role == 'same' else 'than'} {named.said}"
        if counted:
            require(all(each.sort == "text" for term in asked for each in term.columns))
            return Result([str(rows.sum())], f"number of rows {what}")
        headings = [term for term in asked if term.role != "who"]
        found = self._cells(
            self._columns(headings) if headings else [named.column], np.flatnonzero(rows), by=column
        )
        found.said = f"rows {what}"
        return found

    def grouped(self, how: list[Term], of: list[Term], by: list[Term]) -> Result:
        groups = self._groups(column := self._column(by[0]))
        if how[0].role in FUNCTIONS:
            require(of and (measured := self._column(of[0])).sort == "number")
            self._known(measured)  # refuses a column with cells that are no numbers
            scores = self._scores(how[0].role, measured, column)
            what = f"{how[0].role} {measured.label}"
        else:
            require(all(term.role == "rows" for term in of))
            scores, what = {key: len(rows) for key, rows in groups.items()}, "count"
        answer = [text for key, score in scores.items() for text in (key, written(score))]
        return Result(answer, self._said(f"{what} by {column.label}"), paired=True)

    def _truth(self, holds: object, what: str, rows: list[int]) -> Result:
        return Result(
            ["true" if holds else "false"], what, rows, [each.column.label for each in self.filters]
        )

    def exists(self, asked: list[Term]) -> Result:
        require(self.filters and self._filters.is_exact() and not self._filters.bound)
        require(all(term.role == "rows" or term.columns == [self.frame.title] for term in asked))
        require(all(len(each.values) < 2 for each in self.filters))
        some = not {"there", "any"}.isdisjoint(self._words)
        require(some or (len(self.filters) > 1 and (self._current & self.filters[0].rows).sum() == 1))
        shown = self._rows if some else self._current & self.filters[0].rows
        return self._truth(self._rows.any(), self._said("any row"), np.flatnonzero(shown)[:1].tolist())

    def every(self, asked: list[Term]) -> Result:
        require(len(self.filters) == 1 and self._filters.is_exact() and not self._filters.bound)
        return self._truth(np.array_equal(self._rows, self._current), self._said("every row"), [])

    def passes(self, how: list[Term], asked: list[Term]) -> Result:
        require(self._filters.bound)
        assert self._filters.bound is not None
        (sign, bound), figure = self._filters.bound, self.aggregate(how, asked)
        said = f"{figure.said} is {figure.answer[0]}; {sign} {written(bound)}"
        return self._truth(SIGNS[sign](float(figure.answer[0]), bound), said, [])


_ASKED = "[HRNWT]+"
_SHAPES: list[tuple[str, Callable[..., Result]]] = [
    ("(Q?[HRNWT]*)", Solver.pick),
    ("S?(C?)D+(H)R?", Solver.distinct),
    ("(S?)C(?:S?)([HR]?R?)S?", Solver.count),
    ("Q?([SA])C?(H)R?", Solver.aggregate),
    ("(H)(S)", lambda solver, asked, how: solver.aggregate(how, asked)),
    ("(?:g|gXX|Gb?XX)(H)R?", Solver.spread),
    ("(9?)([XP])(9?)C?([HR])R?", Solver.extreme),
    (f"(9?)({_ASKED})(9?)(X)([SAC]*)([HR]?)R?", Solver.best),
    ("(X)", lambda solver, how: solver.best([], [Term("name", [])], [], how, [], [])),
    ("P?(9?)(X)F(H)R?", Solver.commonest),
    ("()(H)R?(X)F", lambda solver, many, asked, how: solver.commonest(many, how, asked)),
    ("([HRNWT]?)(O)([HRN]?)", Solver.end),
    ("([HRWT]?B[HR]?B?)", Solver.neighbour),
    ("Gb?C?(H)b?", Solver.difference),
    ("[HRW]?(M)C?(H?)", Solver.either),
    ("(C?)x?([HRW]?)([ME])C?(H)t?", Solver.relative),
    ("([SACX])([HR]?)R?e(H)", Solver.grouped),
]
_WHETHER: list[tuple[str, Callable[..., Result]]] = [
    ("([HR]?)", Solver.exists),
    ("a(R?)", Solver.every),
    ("([SAX])(H)R?", Solver.passes),
]
