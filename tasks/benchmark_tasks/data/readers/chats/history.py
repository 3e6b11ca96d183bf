"""A history of conversations, whatever file it came from, and its turns as records."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby

from benchmark_tasks.data.record import UNDATED, Record

_IN_A_STORE = ("conversation", "time")
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b]")


def one_line(text: str) -> str:
    """JSON can spell half a character, which no file can hold."""
    line = " ".join(text.split())
    return line if line.isprintable() else _UNPRINTABLE.sub("", line).encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Moment:
    """The day and the time stay as they were written. A zone only decides the order."""

    at: datetime
    timed: bool = True

    @property
    def instant(self) -> float:
        return (self.at if self.at.tzinfo else self.at.replace(tzinfo=UTC)).timestamp()

    @property
    def day(self) -> str:
        return self.at.date().isoformat()


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker said.

    `names` are what the file calls the turn. They may give an answer away, and reach no store.
    """

    speaker: str
    text: str
    moment: Moment | None
    names: tuple[str, ...] = ()


def _record(turn: Turn, conversation: str, position: int) -> Record:
    moment, said = turn.moment, f"{turn.speaker}: {turn.text}"
    time = {"time": moment.at.time().isoformat("minutes")} if moment and moment.timed else {}
    return Record(
        id=f"{conversation}:{position}",
        kind="turn",
        name=turn.speaker,
        updated=moment.day if moment else UNDATED,
        fields={"conversation": conversation, **time},
        shown=f"{moment.day} {said}" if moment else said,
    )


class History:
    """Conversations are numbered by time. Those that start together stay in the order given."""

    def __init__(self, conversations: Iterable[Sequence[Turn]]) -> None:
        spoken = ([turn for turn in each if turn.text] for each in conversations)
        ordered = sorted(
            filter(None, spoken), key=lambda each: each[0].moment.instant if each[0].moment else 0
        )
        self.turns = [
            (_record(turn, f"c{number}", position), turn.names)
            for number, turns in enumerate(ordered, 1)
            for position, turn in enumerate(turns, 1)
        ]

    @cached_property
    def name(self) -> str:
        """A hash, so that a question finds its history in a snapshot only if that is still the same."""
        lines = "\n".join(f"{record.id} {record.shown}" for record, _ in self.turns)
        return hashlib.sha256(lines.encode()).hexdigest()[:12]

    def called(self, name: str) -> list[str]:
        return [record.id for record, names in self.turns if name in names]


def _renamed(turn: Record, key: str, fields: Mapping[str, str]) -> Record:
    return Record(key, turn.kind, turn.name, turn.updated, fields, shown=turn.shown)


def in_snapshot(history: History) -> Iterator[Record]:
    """One of several histories in a snapshot, where IDs must differ."""
    return (_renamed(record, f"{history.name}/{record.id}", record.fields) for record, _ in history.turns)


def by_history(records: Iterable[Record]) -> Iterator[tuple[str, Iterator[Record]]]:
    return groupby(records, lambda record: record.id.rpartition("/")[0])


def in_store(record: Record) -> Record:
    fields = {key: value for key, value in record.fields.items() if key in _IN_A_STORE}
    return _renamed(record, record.id.rpartition("/")[2], fields)


def conversation_of(key: str) -> str:
    return key.partition(":")[0]
