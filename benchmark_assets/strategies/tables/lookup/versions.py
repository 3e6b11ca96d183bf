"""Which versions of a thing a question is about."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from benchmark_assets.strategies.tables.lookup.index import Index
from benchmark_assets.strategies.tables.lookup.question import Question
from benchmark_assets.strategies.text.dates import day_after
from benchmark_tasks.data.record import Record

_NOW = frozenset({"now", "today", "current", "currently", "latest", "still"})
_CHANGE = frozenset({"change", "changed", "changes", "added", "removed", "gained", "lost", "dropped"})
_PREVIOUS = frozenset({"previous", "previously", "former", "formerly"})
_HISTORY = frozenset({"history", "versions", "ever", "originally"})
_COMPARING = frozenset({"and", "vs", "versus", "compared", "than", "but", "to", "still"})
_END = date.max.isoformat()


@dataclass(frozen=True)
class When:
    """Stretches of days in the order asked about. `earlier` adds that many versions from before `now`."""

    now: str
    spans: tuple[tuple[str, str], ...] = ()
    earlier: int = 0

    def pick(self, index: Index, thing: int) -> list[int]:
        """The offsets of the versions that hold, oldest first within each stretch."""
        picked: list[int] = []
        for first, last in self.spans or ((self.now, self.now),):
            held, begun = [], set()
            for day, start in index.versions(thing, last):
                if day[:10] <= first:
                    begun.add(day)
                if len(begun) > 1 + self.earlier:
                    break
                held.append(start)
            picked += reversed(held)
        return picked

    def holding(self, index: Index, starts: Iterable[int]) -> Iterator[Record]:
        """Of the records at these offsets, those that are a version that holds."""
        for start in starts:
            record = index.record(start)
            if (found := index.locate(record.id)) and start in self.pick(index, found[0]):
                yield record


def when(question: Question, named: Container[int] = ()) -> When:
    """Reads which days a question asks about. `named` are the places of words that are part of a name."""
    now = (question.asked_at or _END)[:10]
    words = [word for at, word in enumerate(question.words) if at not in named]
    said = {word.text for word in words}
    places = {word.start: at for at, word in enumerate(words)}
    spans, open_ended = [], False
    for first, last, start, _ in question.periods:
        if start not in places:
            continue
        lead = [word.text for word in words[max(0, places[start] - 3) : places[start]]]
        if "before" in lead[-2:] and first > date.min.isoformat():
            first = last = day_after(first, -1)
        elif "end" in lead or (lead[-2:] == ["as", "of"]):
            first = last
        elif "start" in lead or "beginning" in lead:
            last = first
        open_ended = open_ended or "since" in lead or "after" in lead
        spans.append((first, last))
    if not spans:
        return When(now, earlier=1000 if said & _HISTORY else int(bool(said & (_PREVIOUS | _CHANGE))))
    if len(spans) == 1 and (open_ended or (said & _NOW and said & _COMPARING)):
        spans.append((now, now))
    elif len(spans) == 1 and said & _CHANGE and spans[0][0] == spans[0][1]:
        spans.insert(0, (day_after(spans[0][0], -1),) * 2)
    return When(now, tuple(spans))
