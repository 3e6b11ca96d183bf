"""Cuts a question into terms: headings, cells, numbers, dates and the words that work on them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from benchmark_assets.strategies.tables.rules import english
from benchmark_assets.strategies.tables.rules.frames import ID, NAME, UPDATED, Column, Frame, key_of
from benchmark_assets.strategies.tables.rules.table import time_at
from benchmark_assets.strategies.tables.rules.times import Span, spans
from benchmark_assets.strategies.tables.wording import (
    TOKEN,
    heading_roots,
    heading_spans,
    levelled,
    number_of,
    root,
    spelt,
)
from benchmark_assets.strategies.text.dates import spelled_out
from benchmark_assets.strategies.text.english import GRAMMAR, word_set

_MOST_WORDS = 60
_LONGEST_CELL = 24
_GROUPS = word_set("each every per by")
_OPENS_A_SPAN = word_set("before after since until till between from prior")


class NotUnderstoodError(Exception):
    """The question has a word or a shape that the rules cannot account for."""


@dataclass(eq=False)
class Term:
    """`role` is heading, rows, cell, number, time, unknown, or what `english.ROLES` calls the words.

    `gap` has the idle words before it. `cells` gives the codes that it may stand for in each column.
    """

    role: str
    words: list[str]
    columns: list[Column] = field(default_factory=list)
    cells: dict[Column, list[int]] = field(default_factory=dict)
    span: Span | None = None
    gap: list[str] = field(default_factory=list)
    in_part: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def number(self) -> float | None:
        return number_of(self.text)


Found = Iterator[tuple[int, int, Term]]


def _headings(said: list[str], frame: Frame) -> Found:
    found: dict[tuple[int, int], list[Column]] = {}
    for column in frame.columns.values():
        for span in {span for each in column.headings for span in heading_spans(said, each)}:
            found.setdefault(span, []).append(column)
    for (first, end), columns in found.items():
        typed = [each for each in columns if each.label.replace("_", " ") == " ".join(said[first:end])]
        if end - first > 1 or said[first] not in (GRAMMAR - {ID, "ids"}) | {NAME, "names"}:
            yield first, end, Term("heading", said[first:end], typed or columns)
    for first, end in heading_spans(said, frame.kind):
        yield first, end, Term("rows", said[first:end])


def _parts_of_headings(said: list[str], frame: Frame) -> Found:
    """Words that are all in a heading, in any order, or that are another word for one."""
    owned = {}
    for label, column in frame.columns.items():
        called = {
            root(word)
            for part in label.split("_")
            for word in english.CALLED.get(part, ())
            if word not in english.ROLES
        }
        owned[column] = called.union(*map(heading_roots, column.headings))
        if any(heading_roots(each)[-1:] in (("id",), ("code",)) for each in column.headings):
            del owned[column]  # "the breed" is not its code
    for first, word in enumerate(said):
        columns = list(owned) if word not in GRAMMAR and word.isalpha() else []
        for end in range(first + 1, len(said) + 1):
            if said[end - 1] in ("of", "the") and end > first + 1:
                continue
            if english.ROLES.get(said[end - 1]) in ("highest", "lowest") and end > first + 1:
                break
            if not (columns := [each for each in columns if root(said[end - 1]) in owned[each]]):
                break
            if not all(each in english.ROLES or each in english.IDLE for each in said[first:end]):
                yield first, end, Term("heading", said[first:end], columns, in_part=True)


def _calendar(said: list[str], frame: Frame) -> Found:
    """Reads "year" or "month" as that part of the table's dates, where no other column is called so."""
    dates = frame.of_sort("date")
    dates = [each for each in dates if each.label != UPDATED] or dates
    others = {
        word for each in frame.columns.values() if each not in dates for word in heading_roots(each.label)
    }
    if len(dates) == 1 and not (dates[0].unclear | (np.isnan(dates[0].values) & ~dates[0].blank)).any():
        for at, word in enumerate(said):
            if word in ("year", "month") and word not in others and said[at - 1] in _GROUPS:
                yield at, at + 1, Term("heading", [word], [dates[0].by(word)])


def _cells(said: list[str], frame: Frame) -> Found:
    for first in range(len(said)):
        for end in range(first + 1, min(first + _LONGEST_CELL, len(said)) + 1):
            key = key_of(said[first:end])
            if cells := {each: each.by_key[key] for each in frame.columns.values() if key in each.by_key}:
                yield first, end, Term("cell", said[first:end], cells=cells)


def _operators(said: list[str], frame: Frame) -> Found:
    """Where a column of numbers is headed Amount, "amount of" is that column and counts nothing."""
    headings = (each for column in frame.of_sort("number") for each in column.headings)
    headed = any(root("amount") in heading_roots(each) for each in headings)
    for first in (at for at, word in enumerate(said) if not (headed and word == "amount")):
        for end in range(first + 1, min(first + 4, len(said)) + 1):
            if role := english.ROLES.get(" ".join(said[first:end])):
                yield first, end, Term(role, said[first:end])


def _times(text: str, starts: list[int], said: list[str], frame: Frame, now: datetime) -> Found:
    if not (dates := frame.of_sort("date")):
        return
    if now.year == datetime.max.year:  # no day of asking, so "last week" counts from the last record
        now = time_at(max(np.nanmax(each.values) for each in dates))
    found, rest = spans(text, now, now, bare_years=not any(each.is_years for each in frame.columns.values()))
    inside = [at for at, start in enumerate(starts) if rest[start] == "~"]
    if len(found) != 1 or not inside or found[0].without:
        return
    first, end, span = inside[0], inside[-1] + 1, found[0]
    if any(at not in inside and said[at] not in ("to", "and", "through") for at in range(first, end)):
        return
    dated = any(word[-4:].isdecimal() and len(word) >= 4 for word in said[first:end])
    if not dated and any(word[0].isdigit() or word in english.MONTH_WORDS for word in said[first:end]):
        return  # the year would be a guess
    lead = " ".join(said[max(0, first - 3) : first])
    if than := re.search(r"(no |not )?(later|earlier) than$", lead):
        edge = span.end if than[2] == "later" else span.start
        span = Span(start=edge) if (than[2] == "later") != bool(than[1]) else Span(end=edge)
        first -= len(than[0].split())
    elif span.start == datetime.min or span.end == datetime.max or len(inside) < end - first:
        first = next((at for at in range(max(0, first - 2), first) if said[at] in _OPENS_A_SPAN), first)
    yield first, end, Term("time", said[first:end], span=span)


def _is_plain(term: Term) -> bool:
    return all(word in GRAMMAR or word in english.IDLE or word in english.ROLES for word in term.words)


def _claimed(said: list[str], found: list[tuple[int, int, Term]]) -> dict[int, tuple[int, Term]]:
    """The terms that keep their words: the longest first, and among equals the first in the list."""
    kept: dict[int, tuple[int, Term]] = {}
    taken: set[int] = set()
    ends = {end: term for _, end, term in found if term.role == "heading"}

    def follows_its_heading(first: int, term: Term) -> bool:
        at = first - (first > 0 and said[first - 1] in ("of", "is", "was", "as"))
        return at in ends and any(column in term.cells for column in ends[at].columns)

    def rank(each: tuple[int, int, Term]) -> tuple[float, bool]:
        first, end, term = each
        return first - end + 0.5 * term.in_part, not follows_its_heading(first, term)

    for first, end, term in sorted(found, key=rank):
        weak = term.role == "cell" and _is_plain(term) and not follows_its_heading(first, term)
        if taken.isdisjoint(range(first, end)) and not (weak and end - first < 3):
            taken.update(range(first, end))
            kept[first] = end, term
    return kept


def _unknown(term: Term, before: Term | None, frame: Frame) -> Term:
    """Words that are no whole cell may be part of some, as a surname is. The noun asked for is not."""
    key = key_of(term.words)
    asked = before is None or (before.role not in ("heading", "or") and set(term.gap) <= {"of", "the"})
    asked = asked and not (before and any(before.text in called for called in english.CALLED.values()))
    if len(key) > 2 and not asked and not english.PARTICIPLE.fullmatch(key):
        cells = {each: each.holding(key) for each in frame.columns.values() if each.sort != "number"}
        if cells := {column: codes for column, codes in cells.items() if codes}:
            return Term("cell", term.words, cells=cells, gap=term.gap, in_part=True)
    return term


def terms_of(question: str, frame: Frame, now: datetime) -> list[Term]:
    text = spelled_out(" ".join(levelled(question).split()))
    text = english.ANSWER_FORM.sub("", english.ROUNDING.sub("", text).strip()).replace("(s)", "")
    matches = list(TOKEN.finditer(text))
    if not 0 < len(matches) <= _MOST_WORDS:
        raise NotUnderstoodError
    said = [spelt(match[0]) for match in matches]
    found = [*_calendar(said, frame), *_headings(said, frame), *_cells(said, frame)]
    found += [*_times(text, [match.start() for match in matches], said, frame, now), *_operators(said, frame)]
    kept = _claimed(said, [*found, *_parts_of_headings(said, frame)])
    terms: list[Term] = []
    at, gap = 0, list[str]()
    while at < len(said):
        word = said[at]
        numbering = word in ("number", "#") and not gap and terms and terms[-1].role in ("heading", "rows")
        if at not in kept and (word in english.IDLE or numbering):
            at, gap = at + 1, [*gap, word]
            continue
        at, term = kept.get(at) or (at + 1, Term("unknown" if number_of(word) is None else "number", [word]))
        verb = english.PARTICIPLE.fullmatch(word)
        if term.role == "unknown" and terms and terms[-1].role == "unknown" and not (gap or verb):
            terms[-1].words.append(word)
        else:
            term.gap, gap = gap, []
            terms.append(term)
    pairs = zip([None, *terms], terms, strict=False)
    return [_unknown(term, before, frame) if term.role == "unknown" else term for before, term in pairs]
