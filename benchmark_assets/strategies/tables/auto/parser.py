"""Turns a plain question into SQL by rule, and says what in its reading is a guess."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmark_assets.strategies.tables.auto.clauses import Clauses
from benchmark_assets.strategies.tables.auto.joins import Joins
from benchmark_assets.strategies.tables.auto.leftovers import Leftovers
from benchmark_assets.strategies.tables.auto.related import Related
from benchmark_assets.strategies.tables.auto.sentence import HALF_READ, Sentence
from benchmark_assets.strategies.tables.auto.single import query
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.describe import tables_for
from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.result import Result
from benchmark_assets.strategies.tables.sql.schema import Column, Schema
from benchmark_assets.strategies.text.english import word_set
from benchmark_tasks.data.dates import MONTHS, WEEKDAYS

# With only these doubts, a reading of one table is right more often than a tiny model's query.
_SLIGHT = {
    "a heading is left out",
    "a heading is named in part",
    "a number has no heading",
    "a value is left out",
    "no heading is asked for",
    "one row is counted",
    "the amount is not named",
}
_TIMES = {*MONTHS, *WEEKDAYS, "today", "yesterday", "tomorrow", "ago"} - {"may"}
_SPANS = ("week", "month", "quarter", "year")
# Words of logic that a question often says twice over, or for emphasis.
_REDUNDANT = english.DISTINCT | word_set("number total only times both each every")
_MOST_CELLS = 20


@dataclass(frozen=True)
class Parsed:
    """`unread` are the words that `sql` does not stand for, but for the `noun` taken to name the rows.

    `harmless` are those left out that cannot change the answer. `is_likely` allows only slight `doubts`.
    """

    sql: str
    is_truth: bool
    doubts: frozenset[str]
    unread: tuple[str, ...]
    noun: str
    harmless: frozenset[str]
    is_likely: bool

    @property
    def is_sure(self) -> bool:
        return not (self.doubts or self.unread)

    def caveat(self) -> str:
        """What a reader of the result has to know about this reading."""
        said = [] if self.is_sure else ["A guess."]
        if self.unread:
            said.append(f"Words not read: {', '.join(self.unread)}.")
        elif self.doubts:
            said.append(f"{'; '.join(sorted(self.doubts)).capitalize()}.")
        if self.noun:
            said.append(f'"{self.noun}" is taken to mean any row.')
        return " ".join(said)


def _conditions_left(s: Sentence) -> list[int]:
    """The unread words of logic, numbers and times, which bear on the answer wherever they stand."""

    def is_time(at: int) -> bool:
        is_span = s.word(at) in _SPANS and s.word(at - 1) in ("last", "this", "next", "past")
        return s.time_column() is not None and (is_span or s.word(at) in _TIMES)

    return [
        at
        for at in s.unread()
        if s.word(at) in english.OPERATORS - _REDUNDANT or s.word(at)[0].isdigit() or is_time(at)
    ]


def parse(linked: Linked, schema: Schema, run: Callable[[str], Result]) -> Parsed | None:
    """`run` tries conditions out, to choose between readings."""

    def count(rows: str) -> int:
        return run(f"SELECT 1 {rows} LIMIT 2").total

    def cells(column: Column) -> list[str]:
        starts = f"SELECT DISTINCT substr({column.name}, 1, 4) FROM {column.table} LIMIT {_MOST_CELLS}"
        return [str(cell) for [cell] in run(starts).rows]

    is_truth, tables = english.is_yes_or_no(linked.words), tables_for(linked, schema)
    if len(schema.tables) == 1 or (len(tables) == 1 and (is_truth or not schema.links)):
        sentence = Sentence(linked, schema.tables[tables[0]])
        clauses = Clauses(sentence, lambda condition: count(f"FROM {tables[0]} WHERE {condition}"))
        sql, slight = query(clauses), _SLIGHT
    elif is_truth:
        return None
    else:
        joins = Joins(linked, schema, count)
        sentence, sql, slight = joins.sentence, Related(joins).query(), set()
    if not sql:
        return None
    left, doubts = Leftovers(sentence, linked, sql, cells), sentence.doubts
    is_one_cell = bool(left.places) and left.is_of_cells and not is_truth and count(f"FROM ({sql})") == 1
    redundant = [at for at in sentence.unread() if sentence.word(at) in _REDUNDANT]
    if redundant:
        doubts.add("a word of logic is left out")
    if any(each.whole for each in sentence.headings):
        doubts.add("a heading is left out")
    unread = [*_conditions_left(sentence), *left.telling(is_one_cell)]
    harmless = frozenset(sentence.word(at) for at in left.places if at not in unread)
    if unread:
        doubts.add(HALF_READ)
    else:
        unread = [at for at in (*left.places, *redundant) if at != left.noun]
    words = tuple(dict.fromkeys(map(sentence.word, sorted(unread))))
    noun = "" if left.noun is None else sentence.word(left.noun)
    return Parsed(sql, is_truth, frozenset(doubts), words, noun, harmless, doubts <= slight)
