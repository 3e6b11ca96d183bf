"""Writes chosen turns as a transcript. All who rank turns use it, so only their rankings differ."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from benchmark_assets.strategies.protocol import Context
from benchmark_assets.strategies.text.fitting import clip, cost
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens

GAP = "…"
_FEWEST_TOKENS = 4


def spoken(turn: Record) -> str:
    """`speaker: text`, without the date."""
    return turn.shown.removeprefix(f"{turn.updated} ")


def text_of(turn: Record) -> str:
    return spoken(turn).removeprefix(f"{turn.name}: ")


def is_dated(turn: Record) -> bool:
    return turn.shown.startswith(f"{turn.updated} ")


def _sitting(turn: Record) -> tuple[str, str]:
    return turn.fields.get("conversation", ""), turn.updated if is_dated(turn) else ""


class Transcript:
    """Writes turns out, each by `line`. A place is an index into `lines`, which are a store's."""

    def __init__(self, lines: Sequence[bytes], line: Callable[[Record], str] = spoken) -> None:
        self._size = len(lines)
        self.turn: Callable[[int], Record] = lru_cache(4096)(lambda place: Record.from_json(lines[place]))
        self._line = lru_cache(4096)(lambda place: line(self.turn(place)))
        self.cost: Callable[[int], int] = lru_cache(4096)(lambda place: cost(self._line(place)))

    def _lines(self, said: Mapping[int, str]) -> Iterator[str]:
        above = None
        for place in sorted(said):
            sitting = _sitting(self.turn(place))
            if sitting != above:
                yield from [""] if above else []
                yield from filter(None, sitting[1:])
            elif place - 1 not in said:
                yield GAP
            yield said[place]
            above = sitting

    def _framing(self, place: int, said: Mapping[int, str], begun: set[tuple[str, str]]) -> int:
        """The tokens that a turn adds in date lines and gaps. One that closes a gap saves its mark."""
        if (sitting := _sitting(self.turn(place))) not in begun:
            return cost(sitting[1])
        beside = (each for each in (place - 1, place + 1) if each in said)
        return (1 - sum(_sitting(self.turn(each)) == sitting for each in beside)) * cost(GAP)

    def filled(self, places: Iterable[int], limit: int, excerpts: Mapping[int, str] | None = None) -> Context:
        """Takes each turn that still fits, and shows them in the order of the log, under their dates.

        `excerpts` stand in for turns that are too long. Like any turn that is cut, they are not counted.
        """
        said: dict[int, str] = {}
        begun: set[tuple[str, str]] = set()
        room, first, excerpts = limit, None, excerpts or {}
        for place in places:
            first = place if first is None else first
            if room < _FEWEST_TOKENS:
                break
            own = cost(excerpts[place]) if place in excerpts else self.cost(place)
            if own <= room and (more := own + self._framing(place, said, begun)) <= room:
                said[place] = excerpts.get(place) or self._line(place)
                begun.add(_sitting(self.turn(place)))
                room -= more
        while count_tokens(text := "\n".join(self._lines(said))) > limit:  # tokens do not quite add up
            said.popitem()
        if not said and first is not None:
            text = clip(self.turn(first).shown, limit)
        whole = (self.turn(place).id for place in sorted(said) if place not in excerpts)
        return Context(text, tuple(whole), self._size)
