"""The usual names of a turn's fields, in a log or a table, and the turn that they make."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats.history import one_line
from benchmark_tasks.data.readers.chats.said import Said
from benchmark_tasks.data.readers.turn_header import EXCHANGES, SPEAKER, TEXT, key_of

WHEN = (
    "timestamp", "datetime", "created_at", "create_time", "created", "sent_at", "started_at", "date", "ts",
    "time",
)  # fmt: skip
CONVERSATION = (
    "conversation_id", "session_id", "thread_id", "chat_id", "conv_id", "dialogue_id", "conversation",
    "session", "thread", "chat",
)  # fmt: skip
MESSAGES = ("messages", "turns", "chat_messages", "conversations", "conversation", "dialogue")
CHANNEL = ("channel", "channel_id", "channel_name", "room")
OWN_ID = ("message_id", "turn_id", "id", "uuid")
ROWS_LOOKED_AT = 50
MOST_OTHER_COLUMNS = 2
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "gpt": "assistant"}


_OF_A_TURN = {
    *map(key_of, (*SPEAKER, *TEXT, *WHEN, *CONVERSATION, *CHANNEL, *OWN_ID, *chain(*EXCHANGES))),
    *("userid", "authorid", "senderid", "to", "recipient", "receiver", "replyto", "attachments", "reactions"),
}


def fields_of(value: Mapping[str, Any]) -> dict[str, Any]:
    return {key_of(name): each for name, each in value.items()}


def first_of(fields: Mapping[str, Any], names: tuple[str, ...], kinds: Any = str | int | float) -> Any:
    found = (fields.get(key_of(name)) for name in names)
    return next((each for each in found if isinstance(each, kinds) and each not in ("", [])), "")


def words(content: object, depth: int = 0) -> str:
    """Of a list of parts, as OpenAI and Anthropic write them, only the text."""
    if depth > 4 or content is None:
        return ""
    if isinstance(content, dict):
        return words(content.get("text") or content.get("parts") or content.get("content"), depth + 1)
    if isinstance(content, list):
        return " ".join(words(part, depth + 1) for part in content)
    return str(content)


def when_of(fields: Mapping[str, Any]) -> str:
    when, clock = str(first_of(fields, WHEN)).strip(), str(first_of(fields, ("time",))).strip()
    apart = ":" not in when and re.fullmatch(r"\d\d?:\d\d[\d:. apm]*", clock, re.I) and not when.isdecimal()
    return f"{when} {clock}" if apart else when


def turn_of(value: object, place: str, conversation: str = "") -> Said:
    if not isinstance(value, dict):
        raise CtxbenchError(
            f'{place}: a turn must be an object, such as {{"role": "user", "content": "Hi"}}.'
        )
    fields = fields_of(value)
    if isinstance(inner := fields.get("message"), dict):
        fields |= fields_of(inner)
    speaker = first_of(fields, SPEAKER, str | int | dict)
    speaker = one_line(str(first_of(fields_of(speaker), SPEAKER) if isinstance(speaker, dict) else speaker))
    has_text = any(name in fields for name in (*TEXT, "toolcalls", "functioncall"))
    if not (speaker and has_text):
        what, names = ("text", TEXT) if speaker else ("speaker", SPEAKER)
        raise CtxbenchError(
            f"{place}: the turn has no {what}. Name it `{names[0]}` or `{names[1]}`. "
            f"Its fields are: {some(value, 12)}."
        )
    return Said(
        place,
        _ROLES.get(speaker.casefold(), speaker),
        one_line(words(first_of(fields, TEXT, str | int | float | list | dict))),
        when_of(fields),
        conversation or str(first_of(fields, CONVERSATION)).strip(),
        str(first_of(fields, OWN_ID)).strip(),
        str(first_of(fields, CHANNEL)).strip(),
    )


def messages_in(value: object) -> list[Any] | None:
    """The messages that a value lists. None for a line that is one turn."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    fields = fields_of(value)
    for pair in EXCHANGES:
        if all(isinstance(fields.get(name), str) for name in pair) and fields.keys().isdisjoint(TEXT):
            return [
                {"role": role, "content": fields[name]} for role, name in zip(EXCHANGES[0], pair, strict=True)
            ]
    lists = (fields.get(key_of(name)) for name in MESSAGES)
    return next((each for each in lists if isinstance(each, list)), None)


def other_columns(names: Iterable[str]) -> list[str]:
    """Those that are no usual part of a turn."""
    return [name for name in names if key_of(name) not in _OF_A_TURN]


def are_turns(rows: Sequence[Mapping[str, Any]]) -> bool:
    """Whether a table's first rows are a chat. Reviews and tickets have an author and a text too."""
    rows = [fields_of(row) for row in rows]
    columns = {name for row in rows for name in row}
    others = set(other_columns(columns))
    narrow = len(others) <= MOST_OTHER_COLUMNS and others.isdisjoint(("subject", "title", "status"))
    if rows and messages_in(rows[0]):
        return narrow
    speakers = [str(first_of(row, SPEAKER)).casefold() for row in rows]
    if columns.isdisjoint(set(TEXT) - {"value"}) or not any(speakers):
        return False
    grouped = not columns.isdisjoint(map(key_of, CONVERSATION))
    roles = {_ROLES.get(name, name) for name in speakers}
    if roles >= {"user", "assistant"} or ("speaker" in columns and grouped):
        return True
    if grouped or not columns.isdisjoint(("speaker", "sender")) or ("role" in columns and roles == {"user"}):
        return narrow
    timed = all(re.search(r"\d:\d\d|^\d{10}", when_of(row)) for row in rows)
    return timed and not others and ("message" in columns or len(set(speakers)) < len(speakers))
