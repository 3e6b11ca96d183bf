"""Things that a question describes by field values and does not name: "Which parts are brass?"."""

from collections.abc import Iterator

from benchmark_assets.strategies.tables.lookup.english import GRAMMAR
from benchmark_assets.strategies.tables.lookup.index import KIND, VALUE, Index
from benchmark_assets.strategies.tables.lookup.question import Question, Role, Word
from benchmark_assets.strategies.tables.lookup.text import singular, words
from benchmark_assets.strategies.tables.lookup.versions import when
from benchmark_tasks.data.record import Record

MOST_WORDS = 3


def _value(span: list[Word], index: Index) -> str | None:
    if all(word.period or word.kind or (word.text in GRAMMAR and not word.capital) for word in span):
        return None
    typed = "".join(word.text for word in span)
    return next((value for value in (typed, singular(typed)) if index.count(VALUE + value)), None)


def _values(said: list[Word], index: Index) -> set[str]:
    """Empty if a word is left over that belongs to a name: a "brass hammer" is not every brass part."""
    found, at = set(), 0
    while at < len(said):
        for size in range(MOST_WORDS, 0, -1):
            if value := _value(said[at : at + size], index):
                found.add(value)
                break
        else:
            if said[at].role is Role.BOUND:
                return set()
        at += size
    return found


def described(index: Index, question: Question, asked_at: str | None) -> Iterator[Record]:
    """The records that have every value mentioned, in the versions asked about."""
    if not (values := _values(question.words, index)):
        return
    things = -1
    for value in values:
        things &= index.having(VALUE + value)
    if kind := next((word.kind for word in question.words if word.kind), None):
        things &= index.having(KIND + kind)
    time = when(question.words, asked_at, question.periods)
    for thing in index.shortest_first(things):
        for record in map(index.record, time.pick(index, thing.number)):
            if values <= {"".join(words(record.value(label))) for label in record.fields}:
                yield record
