"""Finds the tables, columns and cells that a question names, however it spells them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz import fuzz, process

from benchmark_assets.strategies.storage import read_only
from benchmark_assets.strategies.tables.sql.cells import NUMBER, TOKEN, day_in, heading_keys, key, keys
from benchmark_assets.strategies.tables.sql.english import DEGREES, IDLE, OPERATORS, SERIALS, SMALL, SYNONYMS
from benchmark_assets.strategies.tables.sql.schema import Column, Schema
from benchmark_assets.strategies.text.english import FRAME, is_everyday
from benchmark_assets.strategies.text.words import RUN, plain, stem
from benchmark_tasks.data.dates import MONTH_NUMBERS

_MOST_WORDS = 120
_LONGEST_CELL = 30  # in words
_MOST_HITS = 200
_ALIKE = 84  # of 100, for a misspelt word
# The other prefixes deny only an adjective: `inactive`, but not `income` or `discount`.
_DENIED = re.compile(
    r"(?:un|non)(\w{3,})|(?:dis|i[lmnr])(\w{2,}(?:ed|id|ive|al|ar|ble|[ae]nt|[ae]te|ect|ure))"
)


@dataclass(frozen=True)
class Span:
    """Words of the question, from `start` up to but without `end`."""

    start: int
    end: int

    @property
    def places(self) -> range:
        return range(self.start, self.end)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def is_within(self, other: "Span") -> bool:
        return other.start <= self.start and self.end <= other.end


@dataclass(frozen=True)
class Heading(Span):
    """Words that name a column. The best fit comes first. `whole` says that they are all of its heading."""

    columns: tuple[Column, ...]
    whole: bool


@dataclass(frozen=True)
class Value(Span):
    """Words that are a cell, or a part of some cells if not `whole`."""

    cells: dict[Column, list[str]] = field(hash=False)
    whole: bool
    text: str


@dataclass(frozen=True)
class Linked:
    """A question, and what it names. `words` are in lower case, and `gaps` has the marks before each."""

    words: list[str]
    gaps: list[str]
    tables: dict[Span, str]
    headings: list[Heading]
    values: list[Value]
    capitalised: frozenset[int]


def _squeezed(text: str) -> str:
    return "".join(plain(text).lower().replace("−", "-").split())


def _is_short_for(short: str, word: str) -> bool:
    """`pos` for position, `avg` for average and `pts` for points."""
    if not (2 < len(short) < len(word) - 1 and short[0] == word[0] and short.isalpha()) or word in FRAME:
        return False
    letters = iter(word)
    bare = not set(short[1:]) & set("aeiou") and all(letter in letters for letter in short)
    return bare or (word.startswith(short) and len(short) <= 4 and short not in FRAME)


def _likeness(part: str, word: str) -> float:
    """How well a word of a question stands for a word of a heading, from 0 to 1."""
    if part == word:
        return 1
    if word in SMALL or part[0].isdigit():
        return 0
    if stem(part) == stem(word):
        return 0.9
    if part in SYNONYMS.get(word, ()) or _is_short_for(part, word):
        return 0.7
    shorter, longer = sorted((stem(part), stem(word)), key=len)
    return 0.6 if len(shorter) > 4 and longer.startswith(shorter) else 0


def _size(heading: Heading, share: float, said: list[str]) -> int:
    """How many words a heading takes. Small words count only where it is given word for word."""
    return sum(share >= 1.1 or said[at] not in SMALL for at in heading.places)


def title_keys(table: str) -> list[str]:
    """The words of a table's name, without such as `data` and `list`."""
    return [part for part in heading_keys(table) if part not in IDLE] or heading_keys(table)


class Linker:
    def __init__(self, schema: Schema, cells: Path) -> None:
        self._schema = schema
        self._index = read_only(cells, self)
        self._columns = {(column.table, column.name): column for column in schema.columns()}
        self._parts = {column: heading_keys(column.heading) for column in schema.columns()}
        self._titles = {name: title_keys(name) for name in schema.tables}
        self._known = sorted(
            {part for parts in (*self._parts.values(), *self._titles.values()) for part in parts}
        )

    def _containing(self, phrase: str) -> list[tuple[str, str, str, str]]:
        return self._index.execute(
            "SELECT * FROM cells WHERE rowid IN (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)",
            (f'"{phrase}"', _MOST_HITS),
        ).fetchall()

    def _respelt(self, word: str) -> str:
        """The word of the data that a rare word nearly is."""
        if len(word) < 5 or not word.isalpha() or word in FRAME or word in OPERATORS or word in self._known:
            return word
        found = self._index.execute(
            "SELECT term FROM vocabulary WHERE term >= ? AND term < ? LIMIT 50000",
            (word[0], word[0] + "\uffff"),
        )
        terms = [term for (term,) in found]
        if word in terms or any(stem(word) == stem(part) for part in self._known) or is_everyday(word):
            return word
        best = process.extractOne(word, [*self._known, *terms], scorer=fuzz.ratio, score_cutoff=_ALIKE)
        return best[0] if best else word

    def _has(self, word: str) -> bool:
        found = self._index.execute("SELECT 1 FROM vocabulary WHERE term = ?", (key(word),))
        return key(word) in self._known or found.fetchone() is not None

    def with_denials(self, question: str) -> str:
        """Spells out a negating prefix: `unpaid` is `not paid`, if the data has only the word `paid`."""

        def spelt(found: re.Match[str]) -> str:
            word = found[0].lower()
            if word in FRAME or word in OPERATORS or self._has(word):
                return found[0]
            if (denied := _DENIED.fullmatch(word)) and self._has(rest := denied[1] or denied[2]):
                return f"not {rest}"
            return f"not un{word}" if f"un{word}" in self._known and word.endswith("ed") else found[0]

        return RUN.sub(spelt, question)

    def _by_column(self, hits: Sequence[tuple[str, str, str, str]]) -> dict[Column, list[str]]:
        cells = defaultdict(list)
        for _, table, name, cell in hits:
            cells[self._columns[table, name]].append(cell)
        return dict(cells)

    def cells_like(self, text: str, column: Column) -> tuple[dict[Column, list[str]], bool]:
        """The cells that a text is or is part of, first in `column`, and whether it is all of them."""
        phrase = " ".join(map(self._respelt, keys(day_in(text) or text)[:_LONGEST_CELL]))
        if not phrase:
            return {}, False
        hits = self._index.execute("SELECT * FROM cells WHERE phrase = ?", (phrase,)).fetchmany(_MOST_HITS)
        whole = self._by_column(hits)
        parts = {} if column in whole else self._by_column(self._containing(phrase))
        return (whole, True) if whole and column not in parts else (parts, False)

    def _whole_values(self, said: list[str], text: str, offsets: list[tuple[int, int]]) -> Iterator[Value]:
        squeezed = _squeezed(text)
        for start in range(len(said)):
            for end in range(start + 1, min(start + _LONGEST_CELL, len(said)) + 1):
                typed, phrase = text[offsets[start][0] : offsets[end - 1][1]], " ".join(said[start:end])
                dated = end - start == 3 and any(word in MONTH_NUMBERS for word in said[start:end])
                other = " ".join(keys(day_in(typed) or phrase)) if dated else "".join(said[start:end])
                other = phrase if other.isdigit() else other
                if end - start == 2 and not MONTH_NUMBERS.keys().isdisjoint(said[start:end]):
                    other = f"{said[start + 1]} {said[start]}"
                hits = self._index.execute("SELECT * FROM cells WHERE phrase IN (?, ?)", (phrase, other))
                if cells := self._by_column(hits.fetchmany(_MOST_HITS)):
                    for column, found in cells.items():  # `+3` and `-3` have the same words
                        exact = [cell for cell in found if _squeezed(cell) in squeezed]
                        longest = max(map(len, map(_squeezed, exact)), default=0)
                        kept = [cell for cell in exact if len(_squeezed(cell)) == longest] or found
                        cells[column] = list(dict.fromkeys(kept))
                    yield Value(start, end, cells, True, typed)

    def _part_values(self, said: list[str], text: str, offsets: list[tuple[int, int]]) -> Iterator[Value]:
        for start in range(len(said)):
            for end in range(start + 1, len(said) + 1) if said[start] not in SMALL else ():
                if not (hits := self._containing(" ".join(said[start:end]))):
                    break
                telling = any(word not in FRAME and word not in OPERATORS for word in said[start:end])
                dated = said[start] in MONTH_NUMBERS and (said[start] != "may" or start > 0)
                if said[end - 1] not in SMALL and (telling or dated):
                    typed = text[offsets[start][0] : offsets[end - 1][1]]
                    yield Value(start, end, self._by_column(hits), False, typed)

    def _fits(self, parts: list[str], said: list[str]) -> Iterator[tuple[Span, float]]:
        """Each run of words that stands for some of a heading, with the share of it that they make up."""
        main = [part for part in parts if part not in SMALL] or parts
        for start in range(len(said) if parts else 0):
            if said[start : start + len(parts)] == parts and (set(parts) - SMALL or start > 1):
                yield Span(start, start + len(parts)), 1.1
            if (
                len(parts) == 2
                and said[start : start + 2] == [parts[0], "and"]
                and said[start + 3 : start + 4] == parts[1:]
            ):
                yield Span(start, start + 1), 1.05  # `first and last name`
            for end in range(start + 1, min(start + 4, len(said)) + 1):
                if "".join(said[start:end]) == "".join(parts) and end - start != len(parts):
                    yield Span(start, end), 1.05
            left, share = list(main), 0.0
            for end in range(start, len(said)):
                like, part = max(((_likeness(part, said[end]), part) for part in left), default=(0, ""))
                if like and said[end] not in SMALL:
                    left.remove(part)
                    share += like / len(main)
                    yield Span(start, end + 1), share
                elif end == start or said[end] not in SMALL or said[end] in ("and", "or", "when", "with"):
                    break

    def _is_about_a_table(
        self, column: Column, span: Span, share: float, said: list[str], titled: set[int]
    ) -> bool:
        """`teachers` does not name `Teacher ID`, and `names of teachers` is a heading and then a table."""
        last, words = self._parts[column][-1:], said[span.start : span.end]
        if share < 1.05 and span.end - 1 in titled and not SMALL.isdisjoint(words):
            return True
        serial = not SERIALS.isdisjoint(last) and (
            column.sort == "number" or last == ["id"] or span.start in titled
        )
        # `no` is a small word, so `invoices` is all the rest of `Invoice No`. It names that in `invoice 98`.
        if last == ["no"] and words == self._titles[column.table] and share < 1.05:
            return not "".join(said[span.end : span.end + 1]).isdecimal()
        return share < 0.85 and (column.distinct < 2 or (serial and SERIALS.isdisjoint(words)))

    def _headings(self, said: list[str], titled: set[int]) -> Iterator[tuple[Heading, float]]:
        fits: dict[Span, dict[Column, float]] = defaultdict(dict)
        for column, parts in self._parts.items():
            # Of two columns that fit alike, the one whose other words, or whose table, the question has.
            near = 0.01 * len({*parts, *self._titles[column.table]}.intersection(said))
            run_on = key("".join(RUN.findall(column.heading)) or "-")
            typed = [(Span(at, at + 1), 1.05) for at, word in enumerate(said) if word == run_on and parts[1:]]
            for span, share in (*self._fits(parts, said), *typed):
                if self._is_about_a_table(column, span, share, said, titled):
                    continue
                if share >= 0.85 or not OPERATORS.issuperset(said[span.start : span.end]):
                    fits[span][column] = max(share + near, fits[span].get(column, 0))
        for span, shares in fits.items():
            best = sorted(shares, key=lambda column: -shares[column])
            yield Heading(span.start, span.end, tuple(best), shares[best[0]] >= 0.85), shares[best[0]]

    def _tables(self, said: list[str]) -> dict[Span, str]:
        found: dict[Span, tuple[float, str]] = {}
        for name, parts in self._titles.items():
            for span, share in self._fits(parts, said):
                if share >= 0.45 and (share > 1 or SMALL.isdisjoint(said[span.start : span.end])):
                    found[span] = max((share, name), found.get(span, (0, "")))
        kept: dict[Span, str] = {}
        for span in sorted(found, key=lambda span: (-len(span.places), -found[span][0])):
            if not any(map(span.overlaps, kept)):
                kept[span] = found[span][1]
        return kept

    def link(self, question: str) -> Linked:
        text = plain(question).replace("n't", " not")
        found = [token for token in TOKEN.finditer(text) if token[0].lower() != "'s"][:_MOST_WORDS]
        offsets = [token.span() for token in found]
        gaps = [
            text[before[1] : after[0]] for before, after in zip([(0, 0), *offsets], offsets, strict=False)
        ]
        words = [key(token[0]) if token[0][-1].isdigit() else token[0].lower() for token in found]
        said = [word if word in SMALL else self._respelt(key(word)) for word in words]
        cell_words = [key(word) for word in said]
        tables = self._tables(said)
        titled = {at for span in tables for at in span.places if len(self._titles) > 1}
        headings = list(self._headings(said, titled))
        beside = {
            at
            for each, _ in headings
            if each.whole
            for at in (each.start - 1, *range(each.end, each.end + 3))
        }

        # Longer runs of words win, and of equal ones: a whole heading, a whole cell, then parts of those.
        ranked: list[tuple[float, Heading | Value]] = [
            (_size(each, share, said) + (0.6 + share / 10 if each.whole else share / 3 - 0.1), each)
            for each, share in headings
        ]
        for value in self._whole_values(cell_words, text, offsets):
            small = all(word in SMALL or word in OPERATORS for word in words[value.start : value.end])
            typed = value.start > 0 and not value.text.islower()
            if not small or (value.start in beside and (typed or self._ends_a_clause(value, words))):
                ranked.append((len(value.places) + 0.5, value))
        for value in self._part_values(cell_words, text, offsets):
            if words[value.start] in SMALL or words[value.end - 1] in SMALL:
                continue
            # Neither word of `how big is the plant` is part of a name, though some names hold each.
            is_degree = words[value.start - 1 : value.start] == ["how"] and value.text in DEGREES
            if is_degree or (value.text.islower() and any(map(value.is_within, tables))):
                continue
            if len(value.places) > 1 or not NUMBER.fullmatch(said[value.start]) or len(value.text) == 4:
                ranked.append((len(value.places) - 0.3 * (len(value.places) > 1) - 0.15, value))
        kept: list[Heading | Value] = []
        for _, each in sorted(ranked, key=lambda pair: -pair[0]):
            if not any(map(each.overlaps, kept)):
                kept.append(each)
        kept.sort(key=lambda each: each.start)
        named = [each for each in kept if isinstance(each, Heading)]
        values = [each for each in kept if isinstance(each, Value)]
        capitalised = frozenset(
            at for at, token in enumerate(found) if at and token[0].istitle() and not gaps[at].strip(" ,'\"")
        )
        return Linked(words, gaps, tables, named, values, capitalised)

    @staticmethod
    def _ends_a_clause(value: Value, words: list[str]) -> bool:
        """Whether a small word stands where only a value can, as in `a grade of a and`."""
        last = words[value.end : value.end + 1] in ([], ["and"])
        return last and words[value.start - 1 : value.start] in (["of"], ["is"], ["was"], ["as"])
