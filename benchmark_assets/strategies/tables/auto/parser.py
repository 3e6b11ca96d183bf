"""Turns a plain question into SQL by rule, and says what in its reading is a guess."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from benchmark_assets.strategies.tables.auto.clauses import Clauses
from benchmark_assets.strategies.tables.auto.joins import Joins
from benchmark_assets.strategies.tables.auto.related import Related
from benchmark_assets.strategies.tables.auto.sentence import HALF_READ, Sentence
from benchmark_assets.strategies.tables.auto.single import query
from benchmark_assets.strategies.tables.sql import english
from benchmark_assets.strategies.tables.sql.describe import tables_for
from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.result import Result
from benchmark_assets.strategies.tables.sql.schema import Schema
from benchmark_assets.strategies.text.english import FRAME, word_set
from benchmark_tasks.data.dates import MONTHS, WEEKDAYS

# With only these doubts, a reading of one table is right more often than a tiny model's query.
_SLIGHT = {
    "a heading is left out",
    "a heading is named in part",
    "a name is not known",
    "a number has no heading",
    "a value is left out",
    "no heading is asked for",
    "one row is counted",
    "the amount is not named",
}
_FIGURE = re.compile(
    r"SELECT (?:(?:count|sum|avg|max|min|sqrt)\(|DISTINCT (\w+) FROM \w+ WHERE \1(?:__value)? = \(SELECT m)"
)
_DENIAL = re.compile(r"(?:un|non)\w{3,}ed")
_TIMES = {*MONTHS, *WEEKDAYS, "today", "yesterday", "tomorrow", "ago"} - {"may"}
_SPANS = ("week", "month", "quarter", "year")
_BEFORE_A_VERB = english.AUXILIARIES | word_set("who that which not they we to been never ever")
_ACTIVE = english.AUXILIARIES - word_set("is are was were")


@dataclass(frozen=True)
class Parsed:
    """It has no `doubts` if every word that bears on the answer was read. `is_likely` allows slight ones."""

    sql: str
    is_truth: bool
    doubts: frozenset[str]
    is_likely: bool


def _note_what_is_left(sentence: Sentence) -> None:
    unread = [sentence.words[at] for at in sentence.unread()]
    if not english.OPERATORS.isdisjoint(unread):
        sentence.doubts.add("a word of logic is left out")
    if any(map(_DENIAL.fullmatch, unread)):
        sentence.doubts.add(HALF_READ)
    spans = (at for at in sentence.unread() if sentence.word(at - 1) in ("last", "this", "next", "past"))
    if sentence.time_column() and (
        _TIMES.intersection(unread) or any(sentence.word(at) in _SPANS for at in spans)
    ):
        sentence.doubts.add("a time is left out")
    if any(word[0].isdigit() for word in unread):
        sentence.doubts.add("a number is left out")
    if any(each.whole for each in sentence.headings):
        sentence.doubts.add("a heading is left out")


def _may_filter(s: Sentence, linked: Linked, at: int) -> bool:
    """Whether an unexplained word could narrow the rows. The noun for the rows or for a heading cannot."""
    if any(each.end == at for each in linked.headings):  # `gold medals`, but not `the amount refunded`
        return s.word(at).endswith("ed") or s.word(at + 1) in _ACTIVE
    if at + 1 in {each.start for each in (*linked.tables, *linked.headings)}:
        return True
    lead = [word for word in s.words[:at] if word not in {"the", "total"} | english.DISTINCT]
    counted = lead[-1:] in (["many"], ["count"]) or lead[-2:] in (["number", "of"], ["count", "of"])
    # A table that does not say what its rows are leaves that to the question: `the mean age of the staff`.
    owner = lead[-1:] == ["all"] or (lead[-1:] == ["of"] and s.table.name in english.IDLE)
    return not (counted or (owner and s.word(at).endswith("s")))


def _has_unknown_noun(joins: Joins) -> bool:
    """A verb between two tables only says that they are related. Any other word may mean a column."""
    s = joins.sentence
    return any(
        not (s.words[at] in english.ORDERS | english.IDLE or s.words[at].endswith(("ed", "ing")))
        and not (s.words[at] in FRAME and s.word(at - 1) not in ("the", "and") and "," not in s.gaps[at])
        and not (
            (s.word(at - 1) in _BEFORE_A_VERB or joins.table_at(at - 1))
            and any(span.start > at for span in joins.mentions)
        )
        for at in s.unread()
    )


def parse(linked: Linked, schema: Schema, run: Callable[[str], Result]) -> Parsed | None:
    """`run` tries conditions out, to choose between readings."""

    def count(rows: str) -> int:
        return run(f"SELECT 1 {rows} LIMIT 2").total

    is_truth, tables = english.is_yes_or_no(linked.words), tables_for(linked, schema)
    if len(schema.tables) == 1 or (len(tables) == 1 and (is_truth or not schema.links)):
        sentence = Sentence(linked, schema.tables[tables[0]])
        clauses = Clauses(sentence, lambda condition: count(f"FROM {tables[0]} WHERE {condition}"))
        sql, slight = query(clauses), _SLIGHT
        is_whole = not clauses.filters
    elif is_truth:
        return None
    else:
        joins = Joins(linked, schema, count)
        sentence, sql, slight = joins.sentence, Related(joins).query(), set()
        is_whole = not re.search(" (?:WHERE|JOIN) ", sql or "")
        if _has_unknown_noun(joins):
            sentence.doubts.add("a word is not known")
    _note_what_is_left(sentence)
    is_of_all_rows = is_whole and _FIGURE.match(sql or "")
    if is_of_all_rows and any(_may_filter(sentence, linked, at) for at in sentence.unexplained()):
        sentence.doubts.add(HALF_READ)
    unknown = [at for at in sentence.unread() if at in linked.capitalised and linked.words[at] not in FRAME]
    if unknown:  # `How many are in Atlantis?` must not count them all
        sentence.doubts.add(
            "a name is not known" if " WHERE " in (sql or "") else "the only name is not known"
        )
    return Parsed(sql, is_truth, frozenset(sentence.doubts), sentence.doubts <= slight) if sql else None
