"""Finds records that a question does not name: by field values, by words of their text, or by date."""

from collections.abc import Iterator
from datetime import date
from difflib import SequenceMatcher

from benchmark_assets.strategies.tables.lookup.index import KIND, MOST_ALIKE, VALUE, Index
from benchmark_assets.strategies.tables.lookup.question import Question, Role, Word
from benchmark_assets.strategies.tables.lookup.versions import When, when
from benchmark_assets.strategies.text.dates import day_after
from benchmark_assets.strategies.text.english import GRAMMAR
from benchmark_assets.strategies.text.words import singular, words
from benchmark_tasks.data.record import Record

MOST_WORDS = 3
_MOST_READ = 64
_MOST_DATED = 1000


def _value(span: list[Word], index: Index) -> str | None:
    if all(word.period or word.kind or (word.text in GRAMMAR and not word.capital) for word in span):
        return None
    typed = "".join(word.text for word in span)
    return next((value for value in (typed, singular(typed)) if index.count(VALUE + value)), None)


def _values(said: list[Word], index: Index) -> set[str]:
    """The field values mentioned. None if part of a name is left: a "brass hammer" is not all brass."""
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


def described(index: Index, question: Question) -> Iterator[Record]:
    """The records that have every value mentioned, in the versions asked about."""
    if not (values := _values(question.words, index)):
        return
    things = -1
    for value in values:
        things &= index.having(VALUE + value)
    if kind := next((word.kind for word in question.words if word.kind), None):
        things &= index.having(KIND + kind)
    time = when(question)
    for thing in index.shortest_first(things):
        for record in map(index.record, time.pick(index, thing.number)):
            if values <= {"".join(words(record.value(label))) for label in record.fields}:
                yield record


def _longest_run(typed: list[str], record: Record) -> int:
    matcher = SequenceMatcher(None, words(" ".join(record.fields.values())), typed, autojunk=False)
    return matcher.find_longest_match().size


def by_text(index: Index, question: Question) -> list[Record]:
    """Records whose long fields hold the quoted words, else the question's own, with most in a row.

    A plain word that no text has is taken for a part of the asking, unless most of the words are such.
    """
    if not index.has_texts:
        return []
    typed = words(question.text)
    wanted = words(" ".join(question.text[word.start : word.end] for word in question.words if word.quoted))
    if not wanted:
        own = [word for word in question.words if word.role is not Role.FRAME and not word.period]
        wanted = [word.text for word in own if word.capital or index.saying([word.text], 1)]
        if 2 * len(wanted) <= len(own):
            return []
    found = list(when(question).holding(index, index.saying(wanted, _MOST_READ)))
    runs = [_longest_run(typed, record) for record in found]
    best = [record for record, run in zip(found, runs, strict=True) if run == max(runs)]
    return best if len(best) <= MOST_ALIKE else []


def _spans(question: Question) -> Iterator[tuple[str, str]]:
    said = {word.text for word in question.words if not word.period}
    first, last = question.periods[0].first, question.periods[-1].last
    if len({period.start for period in question.periods}) == 2 and said & {"between", "from"}:
        yield first, last
    elif "since" in said:
        yield first, date.max.isoformat()
    elif "after" in said and last < date.max.isoformat():
        yield day_after(last), date.max.isoformat()
    elif "before" in said and first > date.min.isoformat():
        yield date.min.isoformat(), day_after(first, -1)
    else:
        yield from ((period.first, period.last) for period in question.periods)


def by_date(index: Index, question: Question) -> Iterator[Record]:
    """For a question that gives a date and no name: those with it in a field, else those dated so."""
    if not question.periods or any(word.role is Role.BOUND for word in question.words):
        return
    now = When((question.asked_at or date.max.isoformat())[:10])
    kinds = {word.kind for word in question.words if word.kind} or set(index.schema.kinds)
    for first, last in _spans(question):
        held = now.holding(index, index.with_day(first, last, _MOST_DATED))
        found = [record for record in held if record.kind in kinds]
        updated = map(index.record, () if found else index.updated(first, min(last, now.now), _MOST_DATED))
        yield from found or (record for record in updated if record.dated and record.kind in kinds)
