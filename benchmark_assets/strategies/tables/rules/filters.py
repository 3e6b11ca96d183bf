"""Takes the terms that pick rows out of a question, and gives the rows that they leave."""

from dataclasses import dataclass

import numpy as np

from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.tables.rules import english
from benchmark_assets.strategies.tables.rules.frames import ID, Column, Frame, key_of
from benchmark_assets.strategies.tables.rules.matching import SAID, within
from benchmark_assets.strategies.tables.rules.terms import NotUnderstoodError, Term
from benchmark_assets.strategies.tables.wording import BEYOND, SIGNS
from benchmark_assets.strategies.text.english import LIGHT_VERBS, word_set

_LIGHT_PARTICIPLES = frozenset(filter(english.PARTICIPLE.fullmatch, LIGHT_VERBS))
_JOINS = word_set("and with when where while but who that which whose")
_LONGEST_NAME = 50  # words in a longer cell may only be mentioned there
_COMPARING = ("more", "less")


class TwoReadingsError(Exception):
    """A cell that the answer depends on can be read in two ways. The message names them."""


@dataclass
class Filter:
    """`values` has the rows of each cell that it names. `wider` adds the cells that only hold the words."""

    column: Column
    rows: np.ndarray
    said: str
    values: tuple[np.ndarray, ...] = ()
    wider: np.ndarray | None = None


def require(condition: object) -> None:
    if not condition:
        raise NotUnderstoodError


def numbers(frame: Frame, column: Column, rows: np.ndarray) -> np.ndarray:
    """The column's values, if each of these rows has one or is blank."""
    if len(unclear := np.flatnonzero(rows & column.unclear)):
        raise TwoReadingsError(frame.record(unclear[0]).doubt(column.label))
    require(column.sort != "text" and not (rows & np.isnan(column.values) & ~column.blank).any())
    return column.values


def only(columns: list[Column]) -> Column:
    require(len(columns) == 1)
    return columns[0]


def implied(word: str, frame: Frame) -> list[Column]:
    """The columns that a word such as "cheapest" speaks of."""
    return [
        column
        for column in frame.of_sort("number")
        if word in english.CALLED.get(column.label.rpartition("_")[2], ())
    ]


class Filters:
    """Reads every filter. `terms` keeps what is left, which is what is asked."""

    def __init__(self, terms: list[Term], frame: Frame, current: np.ndarray) -> None:
        self._all, self._frame, self._current = terms, frame, current
        self._used: set[Term] = set()
        self.found: list[Filter] = []
        self.bound: tuple[str, float] | None = None  # a comparison with a figure, and not with a column
        for read in (self._comparison, self._headed, self._bare):
            for at, term in enumerate(terms):
                if term not in self._used and term.role in ("cell", "number", "time"):
                    read(at, term)
        self.terms = [term for term in terms if term not in self._used]

    def _at(self, at: int, *roles: str) -> Term | None:
        term = self._all[at] if 0 <= at < len(self._all) else None
        return term if term and term not in self._used and term.role in roles else None

    def _before(self, at: int) -> Term | None:
        """The heading that leads up to this place."""
        heading = self._at(at - 1, "heading")
        return heading if heading and _JOINS.isdisjoint(set(self._all[at].gap) - {"that", "which"}) else None

    def _after(self, at: int, gaps: tuple[str, ...] = ()) -> Term | None:
        heading = self._at(at + 1, "heading")
        if heading and heading.gap and ("and" in heading.gap or set(gaps).isdisjoint(heading.gap)):
            return None
        return heading

    def _add(self, first: int, last: int, found: Filter) -> None:
        """Keeps a filter that was read from these terms, with any "not" or light verb that leads into it.

        Any other verb may narrow it, as in "returned in May".
        """
        if self._at(first - 1, "not"):
            first -= 1
            rows = ~found.rows & ~found.column.blank
            found = Filter(
                found.column, rows, f"not {found.said}", wider=None if found.wider is None else ~found.wider
            )
        verb = self._at(first - 1, "unknown")
        if verb and verb.text in _LIGHT_PARTICIPLES and english.LEADS_IN & set(self._all[first].gap):
            first -= 1
        self._used.update(self._all[first : last + 1])
        self.found.append(found)

    def _sign(self, at: int) -> tuple[str, int, int, Term | None] | None:
        """The comparison around a number: its sign, its first and last term, and a heading inside it."""
        if self._at(at - 1, "than"):
            inner = self._at(at - 2, "heading")
            if word := self._at(first := at - 2 - bool(inner), *_COMPARING):
                return ">" if word.role == "more" else "<", first, at, inner
        if word := self._at(at - 1, "beyond", "after", "before", "at least", "at most"):
            return BEYOND.get(word.text) or english.SIGN_OF[word.role], at - 1, at, None
        inner = self._after(at)
        if word := self._at(last := at + 1 + bool(inner), "or more", "or less"):
            return english.SIGN_OF[word.role], at, last, inner
        return None

    def _comparison(self, at: int, term: Term) -> None:
        if (number := term.number) is None:
            return
        other = self._at(at + 1, "number", "cell")
        if self._at(at - 1, "between") and other and other.number is not None and other.gap == ["and"]:
            bounds = list(zip((">=", "<="), sorted((number, other.number)), strict=True))
            first, last, heading = at - 1, at + 1, None
        elif sign := self._sign(at):
            bounds, (first, last, heading) = [(sign[0], number)], sign[1:]
        else:
            return
        if self._all[0].gap[:1] and self._all[0].gap[0] in english.ASKS_WHETHER and len(bounds) == 1:
            figure = any(each.role in ("mean", "median", "total", "highest", "lowest") for each in self._all)
            if figure and not heading and last == len(self._all) - 1:
                self.bound = bounds[0]
                self._used.update(self._all[first:])
                return
        negated = bool(self._at(first - 1, "not"))
        if not heading and (heading := self._after(last, ("in",))) and heading.columns[0].sort != "number":
            heading = None
        elif heading and heading is self._at(last + 1, "heading"):
            last += 1
        if heading:
            columns = heading.columns
        elif (heading := self._before(first - negated)) and self._suits(heading, first, number):
            columns = heading.columns
            self._used.add(heading)
            first -= not negated
        else:
            numeric = self._frame.of_sort("number")
            years = [each for each in numeric if each.is_years and 1500 <= number <= 2100]
            amounts = [each for each in numeric if each.label != ID]
            price = amounts if [each.label for each in amounts] in (["price"], ["cost"]) else []
            columns = implied(self._all[first].text, self._frame) or years or price
        column = only([each for each in columns if each.sort == "number"])
        require(
            not (self._all[first].role in _COMPARING and english.is_rank(column.label, self._all[first].text))
        )
        values = numbers(self._frame, column, self._current)
        rows = np.logical_and.reduce([SIGNS[sign](values, bound) for sign, bound in bounds])
        said = " and ".join(f"{SAID[sign]} {written(bound)}" for sign, bound in bounds)
        self._add(first, last, Filter(column, rows, f"{column.label} {said}"))

    def _suits(self, heading: Term, first: int, number: float) -> bool:
        """Whether a comparison is about the heading before it. "Goals after 2004" is about a year."""
        temporal = self._all[first].text in ("before", "after", "since", "between") and 1500 <= number <= 2100
        return any(each.sort == "number" and (each.is_years or not temporal) for each in heading.columns)

    def _matching(self, term: Term, column: Column) -> Filter | None:
        if term.span and column.sort == "date":
            rows = within(numbers(self._frame, column, self._current), term.span)
            return Filter(column, rows, f"{column.label} {term.span}")
        if column in term.cells:
            rows = column.among(term.cells[column])
            wider = column.among(column.holding(key_of(term.words))) if column.sort == "text" else rows
            rows = wider if column.is_lists else rows
            shown = f"with {term.text}" if term.in_part else column.texts[term.cells[column][0]]
            return Filter(column, rows, f"{column.label} {shown}", (rows,), wider)
        if term.number is not None and column.sort == "number":
            rows = numbers(self._frame, column, self._current) == term.number
            return Filter(column, rows, f"{column.label} {term.text}", (rows,))
        return None

    def _with_others(self, at: int, found: Filter) -> tuple[int, Filter]:
        """Takes in the further values of "A, B or C"."""
        joined = True
        while True:
            step = 1 + bool(self._at(at + 1, "or"))
            term = self._at(at + step, "cell")
            listed = term and set(term.gap) <= {"and", "the", "in", "a"} and found.values
            if not (term and listed and found.column in term.cells) or self._after(at + step):
                require(joined)  # two values side by side may be one name that no row has
                return at, found
            joined = step > 1 or "and" in term.gap
            other = self._matching(term, found.column) or found
            said = f"{found.said} or {other.said.removeprefix(found.column.label).strip()}"
            found = Filter(found.column, found.rows | other.rows, said, found.values + other.values)
            at += step

    def _headed(self, at: int, term: Term) -> None:
        """Reads a value that is given with its heading, as in "a score of 3" or "Leeds as the venue"."""
        if term.text == "one" and "the" in term.gap:
            return
        negated = bool(self._at(at - 1, "not"))
        before, after = self._before(at - negated), self._after(at, ("as", "for", "in", "is", "was"))
        opening = before is self._all[0] and not any(
            self._at(n, "heading", "count", "who") for n in range(at, len(self._all))
        )
        sides = [after, before] if after and not after.gap and term.gap else [before, after]
        for heading in sides:
            if heading is None or (
                heading is before and opening and len(term.cells) > 1 and term.gap[:1] != ["of"]
            ):
                continue
            found = [each for column in heading.columns if (each := self._matching(term, column))]
            if len(found) == 1 and (found[0].rows.any() or heading is not self._all[0]):
                last, joined = self._with_others(at, found[0]) if heading is before else (at + 1, found[0])
                self._used.add(heading)
                self._add(at - (heading is before and not negated), last, joined)
                return

    def _bare(self, at: int, term: Term) -> None:
        """Reads a value that only one column can hold."""
        frame = self._frame
        columns = frame.of_sort("date") if term.span else list(term.cells)
        if term.number is not None:
            keyed = self._at(at - 1, "rows") and not term.gap and not frame.numbered
            long = len(term.text) > 3 or not term.text.isalnum()
            columns = [each for each in columns if (each.label == ID if keyed else long and each.label != ID)]
            if not columns:
                return
        owner = self._all[at + 1 : at + 2]
        require(not (owner and owner[0].gap[:1] == ["of"]))  # "the manager of Ann" is someone else
        if term.in_part:
            require(
                all(len(each.keys[code]) < _LONGEST_NAME for each in columns for code in term.cells[each])
            )
            alike = any(len(codes) > 1 for each, codes in term.cells.items() if each is frame.title)
            require(not alike or self._at(at - 1, "highest", "lowest"))
        if len(columns) > 1:
            spoken = {column for each in self._all for column in each.columns}
            held = [each.among(term.cells.get(each, [])) for each in columns]
            same = all(np.array_equal(held[0], each) for each in held)
            dates = [each for each in columns if each in spoken and term.span]
            columns = columns[:1] if same and term.cells else dates
        found = self._matching(term, only(columns))
        assert found is not None
        last, found = self._with_others(at, found)
        self._add(at, last, found)

    def rows(self, without: Filter | None = None) -> np.ndarray:
        chosen = [each for each in self.found if each is not without]
        named = [each.column for each in chosen if each.values]
        require(len(set(named)) == len(named))
        rows: np.ndarray = np.logical_and.reduce([self._current, *(each.rows for each in chosen)])
        return rows

    def is_exact(self) -> bool:
        """Whether the same rows are left if a cell that only holds a value's words counts as that value."""
        wider = [each.rows if each.wider is None else each.wider for each in self.found]
        return np.array_equal(self.rows(), np.logical_and.reduce([self._current, *wider]))
