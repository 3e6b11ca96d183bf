"""A question read against one table: the rows that it picks, and the terms that say what is asked."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from benchmark_assets.strategies.tables.rules import english
from benchmark_assets.strategies.tables.rules.figures import FUNCTIONS, plain_decimal
from benchmark_assets.strategies.tables.rules.filters import Filter, Filters, numbers, only, require
from benchmark_assets.strategies.tables.rules.frames import ID, NAME, Column, Frame
from benchmark_assets.strategies.tables.rules.terms import Term, terms_of
from benchmark_assets.strategies.text.words import singular

MOST_VALUES = 1000
_ANY_KIND = "item"
_GROUPED = ("mean", "median", "total", "count", "number of")


@dataclass
class Result:
    """The answer, what it is in words, and the rows that show it. Picked cells need no words."""

    answer: list[str]
    said: str = ""
    rows: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    paired: bool = False  # the answer has each group and then its figure


class Reading:
    def __init__(self, question: str, frame: Frame, now: datetime) -> None:
        self.frame, self._question = frame, question
        self._all = terms_of(question, frame, now)
        require(self._all)
        self._words = [word for term in self._all for word in (*term.gap, *term.words)]
        self._current = frame.current(now)
        self._filters = Filters(self._all, frame, self._current)
        self.filters = self._filters.found
        require(not (frame.has_versions and english.HISTORY.search(" ".join(self._words))))
        require(not (frame.has_versions and any(term.span for term in self._all)))
        self._rows = self._filters.rows()

    def unknown_words(self) -> set[str]:
        """The words that are not in the data. A result takes them for a verb, or the noun for the rows."""
        return {word for term in self._all if term.role == "unknown" for word in term.words}

    def _asked(self) -> list[Term]:
        """The terms left, without those that only speak of the rows, as "the player" in "the player with"."""
        kept: list[Term] = []
        left = self._filters.terms
        for term, following in zip(left, [*left[1:], None], strict=False):
            after = next(iter(self._all[self._all.index(term) + 1 :]), None)
            if term.role == "heading" and term.gap == ["by"] and kept and kept[0].role in _GROUPED:
                kept.append(Term("each", []))
            if term.role == "unknown" and self._is_row_noun(term, kept):
                kept.append(Term("rows", term.words))
            elif not self._is_idle(term, kept, after, following):
                kept.append(term)
        return kept

    def _is_row_noun(self, term: Term, kept: list[Term]) -> bool:
        """Whether it is what the rows are, in "how many bridges", where the table itself does not say."""
        counted = bool(kept) and kept[-1].role in ("count", "number of") and set(term.gap) <= {"of", "the"}
        counted = counted and self._all[self._all.index(term) - 1] is kept[-1]
        counted = counted and {"did", "does", "do", "has"}.isdisjoint(self._words)  # else something has them
        plural = len(term.words) == 1 and singular(term.text) != term.text
        several = bool(self.filters) and self._rows.sum() > 1
        return counted and plural and several and self.frame.kind == _ANY_KIND

    def _is_idle(self, term: Term, kept: list[Term], after: Term | None, following: Term | None) -> bool:
        """`after` is the next term of the question, and `following` the next that no filter took."""
        leads_in, opens = after is not None and after is not following, term is self._all[0]
        modifies = after is not None and after.role == "heading" and not after.gap
        match term.role:
            case "unknown" if len(term.words) == 1 and self.filters and self._rows.sum() == 1:
                # The filters leave one row, so a verb or a noun for that row can narrow nothing.
                did = not after and not term.gap and not {"did", "does"}.isdisjoint(self._words)
                noun = (
                    term.gap[-1:] == ["the"] and leads_in and after and english.QUALIFIES & set(after.gap[:1])
                )
                return bool(
                    did or (noun and kept) or (english.PARTICIPLE.fullmatch(term.text) and not modifies)
                )
            case "heading" if leads_in and term.columns == [self.frame.title] and "and" not in term.gap:
                return any(each.role == "heading" for each in kept)
            case "who" | "when":
                return (not opens and bool(kept or following)) or (
                    term.role == "when" and leads_in and bool(following)
                )
            case "rows":
                return modifies and after is following
            case "name":
                trails = not term.gap and (opens or (bool(kept) and kept[-1].role in ("heading", "rows")))
                named = following and following.role in ("heading", "rows", "first", "last")
                return bool(trails or (named and following and following.gap[:1] in (["of"], [])))
        return term.role in ("all", "only") and self._words[0] not in english.ASKS_WHETHER

    def _column(self, term: Term) -> Column:
        """The column that a term asks for."""
        frame = self.frame
        if term.role == "heading":
            filtered = [each.column for each in self.filters]
            return only([each for each in term.columns if each not in filtered] or term.columns)
        if term.role == "when":
            return only([each for each in frame.columns.values() if each.is_time])
        if term.role == "rows" and NAME not in frame.columns and not frame.numbered:
            return frame.columns[ID]
        require(frame.title and frame.title.sort == "text")
        assert frame.title is not None
        require(term.role != "who" or frame.title.label == NAME or english.is_someone(frame.title.label))
        return frame.title

    def _columns(self, terms: list[Term]) -> list[Column]:
        """The columns asked for. "Who is the pilot" and "the age of the dog" each ask for one."""
        if len(terms) > 1 and terms[0].role in ("who", "when", "how much"):
            require(terms[0].role != "when" or all(each.sort == "date" for each in terms[1].columns))
            terms = terms[1:]
        terms = terms[:1] + [term for term in terms[1:] if term.role != "rows"]
        if terms[1:] and terms[-1].columns == [self.frame.title] and "and" not in terms[-1].gap:
            terms = terms[:-1]
        require(terms and (len(terms) == 1 or "and" in terms[-1].gap))
        require(all(set(term.gap) <= {"and", "the", "their", "its"} for term in terms[1:]))
        return [self._column(term) for term in terms]

    def _said(self, what: str) -> str:
        return f"{what} ({'; '.join(each.said for each in self.filters)})" if self.filters else what

    def _cells(
        self, columns: list[Column], rows: np.ndarray, said: str = "", by: Column | None = None
    ) -> Result:
        require(0 < len(rows) <= MOST_VALUES)
        answer = [column.text(row) for row in rows for column in columns]
        shown = [*columns, *([by] if by else []), *(each.column for each in self.filters)]
        answer = list(dict.fromkeys(answer)) if len(columns) == 1 else answer
        return Result(answer, said and self._said(said), rows.tolist(), [each.label for each in shown])

    def _figure(self, what: str, value: float) -> Result:
        require(self._filters.is_exact())
        return Result(
            [plain_decimal(value, "" if what.startswith("number of") else self._question)], self._said(what)
        )

    def _known(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have a value in the column, and those values."""
        values = numbers(self.frame, column, self._rows)
        places = np.flatnonzero(self._rows & ~np.isnan(values))
        require(len(places))
        return places, values[places]

    def _groups(self, column: Column) -> dict[str, np.ndarray]:
        require(not column.is_lists)
        places = np.flatnonzero(self._rows & ~column.blank)
        require(len(places))
        places = places[np.argsort(column.codes[places], kind="stable")]
        parts = np.split(places, np.flatnonzero(np.diff(column.codes[places])) + 1)
        return {column.text(part[0]): part for part in parts}

    def _scores(self, name: str, column: Column, by: Column) -> dict[str, float]:
        """A figure of the column for each group that has a value in it."""
        groups = {key: column.values[rows] for key, rows in self._groups(by).items()}
        known = {key: values[~np.isnan(values)] for key, values in groups.items()}
        return {key: FUNCTIONS[name](values) for key, values in known.items() if len(values)}

    def _is_given(self, *columns: Column) -> bool:
        """Whether the question itself names a cell of one of these columns."""
        return any(each.values and each.column in columns for each in self.filters)

    def _one_row(self, found: Filter, values: np.ndarray) -> int:
        rows = np.flatnonzero(self._filters.rows(without=found) & values)
        require(len(rows) == 1)
        return int(rows[0])
