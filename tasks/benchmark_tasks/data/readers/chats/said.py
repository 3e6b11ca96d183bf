"""What a chat format is: a reader of turns as an export spells them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.chats.export import Export

NOTICES = "service messages"
OTHER_BRANCHES = "messages that were edited or regenerated"


@dataclass(frozen=True, slots=True)
class Said:
    """A turn. Those that name no `conversation` make one for each `channel` and day."""

    place: str
    speaker: str
    text: str
    when: str
    conversation: str = ""
    own_id: str = ""
    channel: str = ""


class Format(Protocol):
    in_order: ClassVar[bool]  # whether the turns of a conversation keep their order, whatever their times

    def accepts(self, export: Export) -> bool: ...

    def read(self, export: Export) -> Iterator[Said]: ...


class Layout(BaseModel):
    """A part of an export. A field that is null has its default."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None}
        return given

    @classmethod
    def at(cls, place: str, value: object) -> Self:
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            part = ".".join(map(str, first["loc"])) or "the item"
            raise CtxbenchError(
                f"{place}: {part} is not as the app exports it ({first['msg']}). Export the chats again."
            ) from None


def branch(parents: Mapping[str, str], leaf: str, place: str) -> list[str]:
    """The messages from the root of a conversation's tree to this leaf."""
    path: dict[str, None] = {}
    while leaf in parents:
        if leaf in path:
            raise CtxbenchError(f"{place}: message {leaf} is a reply to itself. Export the chats again.")
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))
