"""YAML as plain values that remember their lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from benchmark_tasks.data.errors import CtxbenchError

MAX_DEPTH = 20
MAX_VALUES = 5_000_000

Place = tuple[str | int, ...]

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Tree:
    value: Any
    lines: dict[Place, int]

    def line(self, place: Sequence[str | int]) -> int:
        """The line of a key or item, or else of the nearest one around it."""
        known = (tuple(place[:length]) for length in range(len(place), 0, -1))
        return next((self.lines[found] for found in known if found in self.lines), 1)


class _Builder:
    """Works from parser events, so that depth and size are limited before anything is expanded."""

    def __init__(self, events: Iterator[yaml.Event], name: object, most: int) -> None:
        self.events, self.name, self.most = events, name, most
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str | None, tuple[Any, int]] = {}
        self.count = 0

    def refusal(self, event: yaml.Event, problem: str) -> CtxbenchError:
        return CtxbenchError(f"{self.name}, line {_line(event)}: {problem}.")

    def build(self, event: yaml.Event, place: Place) -> Any:
        assert isinstance(event, yaml.NodeEvent)
        if len(place) > MAX_DEPTH:
            raise self.refusal(event, f"nested deeper than the limit of {MAX_DEPTH} levels. Flatten it")
        before = self.count
        self.count += 1
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refusal(event, f"*{event.anchor} names no anchor. Put quotes around the value")
            value, size = self.anchors[event.anchor]
            self.count += size
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value
        else:
            value = self.mapping(place) if isinstance(event, yaml.MappingStartEvent) else self.sequence(place)
        if self.count > self.most:
            raise self.refusal(event, f"more than the limit of {self.most:,} values. Split the file")
        self.anchors[event.anchor] = (value, self.count - before)
        return value

    def sequence(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.lines[(*place, len(items))] = _line(event)
            items.append(self.build(event, (*place, len(items))))
        return items

    def mapping(self, place: Place) -> dict[str, Any]:
        items: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refusal(event, "a key must be plain text. Put quotes around it")
            if event.value in items:
                raise self.refusal(event, f"`{event.value}` is given twice. Remove one")
            self.lines[(*place, event.value)] = _line(event)
            items[event.value] = self.build(next(self.events), (*place, event.value))
        return {**items.pop("<<"), **items} if isinstance(items.get("<<"), dict) else items


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def parse_yaml(text: str, name: object, most: int = MAX_VALUES) -> Tree:
    """Every scalar stays text: `No`, `0123` and `12:30` come back as typed."""
    events = yaml.parse(text, Loader=_Loader)
    builder = _Builder(events, name, most)
    value = None
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                found = builder.build(event, ())
                if value and found:
                    raise builder.refusal(event, "a second document starts here. Remove the `---` above it")
                value = value or found
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CtxbenchError(
            f"{name}, line {line}: not valid YAML ({error.problem}). Check the brackets and the indentation "
            "(spaces only), and put quotes around text that holds a colon or a question mark."
        ) from None
    except yaml.YAMLError:
        raise CtxbenchError(f"{name} holds control characters. Save it again as UTF-8 text.") from None
    return Tree(value, builder.lines)
