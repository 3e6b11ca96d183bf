"""A log in JSON or JSON Lines: a turn in each item, or a conversation with its `messages`."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from typing import Any, ClassVar

from benchmark_tasks.data.readers.chats.export import Export, File
from benchmark_tasks.data.readers.chats.fields import (
    CONVERSATION,
    ROWS_LOOKED_AT,
    are_turns,
    fields_of,
    first_of,
    messages_in,
    turn_of,
    when_of,
    words,
)
from benchmark_tasks.data.readers.chats.history import one_line
from benchmark_tasks.data.readers.chats.items import first_item, items
from benchmark_tasks.data.readers.chats.said import Said
from benchmark_tasks.data.readers.turn_header import SPEAKER, TEXT

REPLY = ("response", "reply")


def _reply(fields: Mapping[str, Any]) -> str:
    """What a log of requests keeps beside the messages, as text or as the API's whole answer."""
    reply = first_of(fields, REPLY, str | list | dict)
    if isinstance(reply, dict) and isinstance(choices := reply.get("choices"), list) and choices:
        reply = choices[0]
    return one_line(words(reply.get("message", reply) if isinstance(reply, dict) else reply))


class _Requests:
    """A log of requests repeats the conversation so far on each line."""

    def __init__(self) -> None:
        self._ends: dict[bytes, dict[str, None]] = {}  # the conversations that so far have the same turns
        self.joined = 0

    def new(self, said: list[Said], named: str) -> list[Said]:
        """The turns that no earlier line has. A line that names no conversation may go on from any such."""
        running, starts = sha256(repr(named).encode()), []
        for each in said:
            running.update(repr((each.speaker, each.text)).encode())
            starts.append(running.digest())
        if known := next((at for at in range(len(said) - 1, 0, -1) if self._ends.get(starts[at - 1])), 0):
            alike, own = self._ends[starts[known - 1]], said[0].conversation
            conversation = own if own in alike else next(reversed(alike))
            del alike[conversation]
            self.joined += conversation != own
            said = [replace(each, conversation=conversation) for each in said[known:]]
        if said:
            self._ends.setdefault(starts[-1], {})[said[0].conversation] = None
        return said


def _everything_said(file: File, requests: _Requests) -> Iterator[Said]:
    for number, (place, value) in enumerate(items(file), 1):
        if (messages := messages_in(value)) is None:
            if value:
                yield turn_of(value, place)
            continue
        fields = fields_of(value) if isinstance(value, dict) else {}
        named = str(first_of(fields, CONVERSATION)).strip()
        own = named or str(first_of(fields, ("id", "uuid"))).strip() or f"#{number}"
        said = [turn_of(each, f"{place}, message {at}", own) for at, each in enumerate(messages, 1)]
        if (reply := _reply(fields)) and [each.text for each in said[-1:]] != [reply]:
            said.append(Said(place, "assistant", reply, "", own, ""))
        said = requests.new(said, named)
        # Only the first takes the line's date: the others follow whatever came before them.
        yield from (replace(each, when=each.when or when_of(fields)) for each in said[:1])
        yield from said[1:]


def _is_turn(value: object, listed: bool) -> bool:
    """A table of reviews has an author and a text too, so that takes a further sign of a conversation."""
    fields = fields_of(value) if isinstance(value, dict) else {}
    if not listed:
        fields = {name: each for name, each in fields.items() if name not in ("name", "value")}
    said = not fields.keys().isdisjoint(TEXT) and first_of(fields, SPEAKER, str | dict)
    role = str(fields.get("role")).casefold() in ("user", "assistant", "system", "developer", "human")
    named = first_of(fields, ("speaker", "sender", *CONVERSATION)) != ""
    return bool(said) and (listed or role or named)


class JsonLog:
    in_order: ClassVar[bool] = False

    def accepts(self, export: Export) -> bool:
        if not (export.single and (first := first_item(export.single))):
            return False
        if messages := messages_in(first):
            return _is_turn(messages[0], listed=True)
        if _is_turn(first, listed=False):
            return True
        with closing(items(export.single)) as found:
            return are_turns(
                [row for _, row in islice(found, ROWS_LOOKED_AT) if row and isinstance(row, dict)]
            )

    def read(self, export: Export) -> Iterator[Said]:
        requests = _Requests()
        for file in export.files.values():
            yield from _everything_said(file, requests)
        if requests.joined:
            export.warnings.append(
                f"{export.path}: lines that repeat an earlier one and go on are read as the same "
                f"conversation ({requests.joined:,}). To keep them apart, give each a `conversation`."
            )
