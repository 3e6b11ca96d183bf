"""A question on one table while it is being read: which words are left, and what is in doubt."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.cells import NUMBER, heading_keys
from benchmark_assets.strategies.tables.sql.linking import Heading, Linked, Span
from benchmark_assets.strategies.tables.sql.schema import Column, Table
from benchmark_assets.strategies.text.english import GRAMMAR, NUMBERS

SUPERLATIVES = english.HIGH | english.LOW | english.RELATIVE
# The doubt of a reading that lacks what the answer turns on. Its result is never handed over.
HALF_READ = "the question is half read"
_EMPTY = GRAMMAR | english.OPERATORS | english.ORDERS | english.IDLE | english.PRESENT
_MOST_LISTED = 50
_CLAUSES = frozenset({"and", "or", "when", "where", "with", "but", "while"})


def is_plural(word: str) -> bool:
    return word.endswith(("s", "men")) or word in ("people", "children")


def is_about(column: Column, words: Collection[str]) -> bool:
    return any(part in words for part in heading_keys(column.heading))


def is_rank(column: Column) -> bool:
    return column.sort == "number" and is_about(column, english.RANKS)


def is_amount(column: Column) -> bool:
    """Whether adding a column up makes sense."""
    parts = heading_keys(column.heading)
    serial = set(parts) <= english.SERIALS or parts[-1:] == ["id"]
    serial = serial or (column.samples == ("1", "2") and column.distinct == column.filled > 4)
    return column.sort == "number" and not (column.years or is_rank(column) or serial)


def _is_a_sum(column: Column) -> bool:
    """Whether a column holds sums of money or plain amounts. A price is neither spent nor earned."""
    money = any(sign in cell for cell in column.samples for sign in "$€£¥")
    return (money or is_about(column, english.AMOUNTS)) and not is_about(column, ("price", "rate"))


class Sentence:
    """`headings` and `values` are those that no part of the query has taken yet."""

    def __init__(self, linked: Linked, table: Table) -> None:
        self.table, self.words, self.gaps = table, linked.words, linked.gaps
        own = set(table.columns)
        self.doubts: set[str] = set()
        self.for_the_amount: list[int] = []  # the lone verb that was taken to mean the only amount
        self.read = {at for span in linked.tables for at in span.places}
        self.headings = [
            replace(each, columns=columns)
            for each in linked.headings
            if (columns := tuple(c for c in each.columns if c in own)) and not self._is_idiom(each)
        ]
        self.values = [
            replace(each, cells=cells)
            for each in linked.values
            if (cells := {c: found for c, found in each.cells.items() if c in own})
        ]
        self._inside = {at for each in (*self.headings, *self.values) for at in each.places}

    def _is_idiom(self, heading: Heading) -> bool:
        """`Name the`, `number of`, `how many times` and `in total` name no column, whatever the headings."""
        if len(heading.places) > 1:
            said = self.words[heading.start : heading.end]
            return said in (["total", "number"], ["number", "of"]) and not heading.whole
        at = heading.start
        word, before, after = self.word(at), self.word(at - 1), self.word(at + 1)
        may_be_column = at > 0 and (word == "amount" or (word == "count" and heading.whole))
        counts = word in ("number", "amount", "count") and after == "of" and self.number(at + 2) is None
        return (
            (word in ("name", "list", "show", "give", "state") and (at == 0 or before == "please"))
            or (counts and not (may_be_column and is_amount(heading.columns[0])))
            or (word == "times" and before in ("many", "of", "most", "consecutive"))
            or (word == "time" and before in ("first", "last", "only", "next"))
            or (word == "years" and after == "old")
            or (word == "no" and after in english.MORE | english.LESS)
            or (word == "place" and before in ("take", "took", "taken", "takes"))
        )

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def number(self, at: int) -> str | None:
        """The number that a word is: `12`, `twelve`, `12th` or the `3` of `-3`."""
        word = self.word(at)
        digits = word[:-2] if word[-2:] in ("st", "nd", "rd", "th") else word
        if not NUMBER.fullmatch(digits):
            return str(NUMBERS[word]) if word in NUMBERS else None
        scale = english.SCALES.get(self.word(at + 1))
        sign = "-" * self.gaps[at].endswith(" -")
        return sign + (f"{float(digits) * scale:.0f}" if scale else digits)

    def is_free(self, at: int) -> bool:
        return at not in self.read and at not in self._inside

    def find_all(self, words: Collection[str]) -> list[int]:
        """The places of these words, where they are neither read nor part of a heading or a cell."""
        return [at for at, word in enumerate(self.words) if word in words and self.is_free(at)]

    def find(self, words: Collection[str]) -> int | None:
        return min(self.find_all(words), default=None)

    def find_before(self, span: Span, words: Collection[str], reach: int = 3) -> list[int]:
        return [at for at in self.find_all(words) if span.start - reach <= at < span.start]

    def take(self, words: Collection[str]) -> bool:
        """Marks these words as read, and says whether there were any."""
        self.read.update(found := self.find_all(words))
        return bool(found)

    def use(self, places: Iterable[int]) -> None:
        self.read.update(taken := set(places))
        self.headings = [each for each in self.headings if taken.isdisjoint(each.places)]
        self.values = [each for each in self.values if taken.isdisjoint(each.places)]

    def distance(self, one: Span, other: Span) -> float:
        """How far apart two runs of words are. Small words count little, and the end of a clause much."""
        first, second = sorted((one, other), key=lambda span: span.start)
        between = self.words[first.end : second.start]
        breaks = sum("," in gap or "?" in gap for gap in self.gaps[first.end : second.start + 1])
        return 2 * breaks + sum(3 if w in _CLAUSES else 0.3 if w in english.SMALL else 1 for w in between)

    def measure_near(
        self, span: Span, reach: float, after: bool = False, but: Collection[Heading] = ()
    ) -> tuple[Heading, Column] | None:
        """The nearest heading of numbers or dates. With `after`, only one that follows."""
        found = [
            (self.distance(span, each) + 0.5 * (not each.whole), each, column)
            for each in self.headings
            if each not in but
            for column in each.columns
            if column.sort != "text" and not (after and each.start < span.end)
            if not each.whole or column == each.columns[0]
        ]
        near = min(found, key=lambda each: each[0], default=None)
        return (near[1], near[2]) if near and near[0] <= reach else None

    def time_column(self) -> Column | None:
        return next((column for column in self.table.columns if column.is_time), None)

    def implied(self, adjective: str, table: str | None = None) -> Column | None:
        """The column that an adjective is about: an age for `oldest`, and a date if there is none."""
        for nouns in english.MEASURED_BY.get(adjective, ()):
            for column in self.table.columns:
                fits = column.is_time if nouns == "date" else is_about(column, nouns.split())
                if fits and column.sort != "text" and table in (None, column.table):
                    return column
        return None

    def listed(self) -> int:
        """Takes the 3 of `the 3 highest` or `the top 3`."""
        for at in range(len(self.words)):
            ends = SUPERLATIVES | {"first", "last"}
            before = self.word(at - 1) in ends and self.word(at - 2) != "at"
            ahead = self.word(at - 1) == "the" and not ends.isdisjoint(self.words[at + 1 :])
            number = float(self.word(at)) if self.word(at).isdecimal() else NUMBERS.get(self.word(at), 0)
            inside = any(at in each.places and each.places[1:] for each in (*self.values, *self.headings))
            if 1 < number <= _MOST_LISTED and (before or ahead) and not inside:
                self.use([at])
                return int(number)
        return 0

    def unread(self) -> list[int]:
        return [
            at
            for at, word in enumerate(self.words)
            if self.is_free(at) and (word not in english.SMALL or word in english.NEGATIONS)
        ]

    def unexplained(self) -> list[int]:
        """The unread words that have a meaning of their own."""
        return [at for at in self.unread() if self.words[at] not in _EMPTY]

    def plain_amount(self) -> Column | None:
        """The column that a lone verb, as in `How much did A spend?`, must mean: the only amount."""
        amounts, left = [column for column in self.table.columns if is_amount(column)], self.unexplained()
        if len(amounts) != 1 or len(left) > 1 or not _is_a_sum(amounts[0]):
            self.doubts.add(HALF_READ)
            return None
        self.doubts.add("the amount is not named")
        self.for_the_amount = left
        return amounts[0]


def points_up(adjective: str, column: Column) -> bool:
    """Whether an adjective means the greater values of a column. The highest rank is the lowest number."""
    if adjective in ("oldest", "older", "youngest", "younger"):
        return adjective.startswith("old") != column.is_time
    if adjective in ("fastest", "faster", "quickest", "slowest", "slower"):
        return adjective.startswith("slow") != is_about(column, ("speed", "mph"))
    if adjective in ("best", "better", "top", "worst", "worse", "bottom"):
        return (adjective in ("best", "better", "top")) != (is_rank(column) or is_about(column, ("time",)))
    flipped = is_rank(column) and adjective in ("highest", "lowest")
    return (adjective in english.HIGH | english.MORE | english.ABOVE) != flipped
