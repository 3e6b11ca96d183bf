"""An episode's messages, how a store holds them, and the labels that stay apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from benchmark_tasks.data.record import Record


@dataclass(frozen=True)
class Episode:
    id: str
    domain: str
    difficulty: str
    messages: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Episode {self.id}: {self.domain}"

    def message_id(self, place: int) -> str:
        return f"{self.id}:{place + 1}"


@dataclass(frozen=True)
class Labelled:
    """`relevant` holds the messages' places, from 0."""

    episode: Episode
    relevant: frozenset[int]


def place_of(message_id: str) -> int:
    return int(message_id.rpartition(":")[2]) - 1


def records_of(episode: Episode, **rules: str) -> Iterator[Record]:
    """The rules stand in the store, so that an attempt under other rules is another attempt."""
    fields = {"episode": episode.id, "domain": episode.domain, "difficulty": episode.difficulty, **rules}
    for place, text in enumerate(episode.messages):
        yield Record(episode.message_id(place), "message", episode.title, "", fields, shown=text)


def episodes_in(records: Iterable[Record]) -> Iterator[Episode]:
    for about, messages in groupby(records, lambda record: record.fields):
        texts = tuple(record.shown for record in messages)
        yield Episode(about["episode"], about["domain"], about["difficulty"], texts)
