"""A user's own chat log: a turn on each line, or a conversation with its `messages`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmark_tasks.conversations_suite.history import History, Moment, Turn, one_line
from benchmark_tasks.conversations_suite.items import items
from benchmark_tasks.conversations_suite.moments import date_orders, moment
from benchmark_tasks.errors import CtxbenchError, some
from benchmark_tasks.reading.text import refuse_above

MAX_TEXT_MEGABYTES = 128

# The first that an object has is read. Letter case, spaces, hyphens and underscores do not count.
SPEAKER = ("speaker", "role", "author", "sender", "from", "username", "user", "name")
TEXT = ("content", "text", "message", "body", "utterance", "value", "parts")
WHEN = (
    "timestamp", "datetime", "created_at", "create_time", "created", "sent_at", "started_at", "date", "ts",
    "time",
)  # fmt: skip
CONVERSATION = (
    "conversation_id", "session_id", "thread_id", "chat_id", "conv_id", "dialogue_id", "conversation",
    "session", "thread", "chat",
)  # fmt: skip
MESSAGES = ("messages", "turns", "chat_messages", "conversations", "conversation", "dialogue")
REPLY = ("response", "reply")
OWN_ID = ("message_id", "turn_id", "id", "uuid")
_EXCHANGES = (("user", "assistant"), ("human", "assistant"), ("prompt", "response"))
_INSTRUCTIONS = ("system", "developer")
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "gpt": "assistant"}


@dataclass(frozen=True, slots=True)
class _Said:
    place: str
    speaker: str
    text: str
    when: str
    conversation: str
    own_id: str


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def fields_of(value: Mapping[str, Any]) -> dict[str, Any]:
    return {_key(name): each for name, each in value.items()}


def first_of(fields: Mapping[str, Any], names: tuple[str, ...], kinds: Any = str | int | float) -> Any:
    found = (fields.get(_key(name)) for name in names)
    return next((each for each in found if isinstance(each, kinds) and each not in ("", [])), "")


def _words(content: object, depth: int = 0) -> str:
    """Of a list of parts, as OpenAI and Anthropic write them, only the text."""
    if depth > 4 or content is None:
        return ""
    if isinstance(content, dict):
        return _words(content.get("text") or content.get("parts") or content.get("content"), depth + 1)
    if isinstance(content, list):
        return " ".join(_words(part, depth + 1) for part in content)
    return str(content)


def _when(fields: Mapping[str, Any]) -> str:
    when, clock = str(first_of(fields, WHEN)).strip(), str(first_of(fields, ("time",))).strip()
    apart = ":" not in when and re.fullmatch(r"\d\d?:\d\d[\d:. apm]*", clock, re.I) and not when.isdecimal()
    return f"{when} {clock}" if apart else when


def _said(value: object, place: str, conversation: str = "") -> _Said:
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
    return _Said(
        place,
        _ROLES.get(speaker.casefold(), speaker),
        one_line(_words(first_of(fields, TEXT, str | int | float | list | dict))),
        _when(fields),
        conversation or str(first_of(fields, CONVERSATION)).strip(),
        str(first_of(fields, OWN_ID)).strip(),
    )


def messages_in(value: object) -> list[Any] | None:
    """None for a line that is one turn."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    fields = fields_of(value)
    for pair in _EXCHANGES:
        if all(isinstance(fields.get(name), str) for name in pair) and fields.keys().isdisjoint(TEXT):
            return [
                {"role": role, "content": fields[name]}
                for role, name in zip(_EXCHANGES[0], pair, strict=True)
            ]
    lists = (fields.get(_key(name)) for name in MESSAGES)
    return next((each for each in lists if isinstance(each, list)), None)


def _reply(fields: Mapping[str, Any]) -> str:
    """What a log of requests keeps beside the messages, as text or as the API's whole answer."""
    reply = first_of(fields, REPLY, str | list | dict)
    if isinstance(reply, dict) and isinstance(choices := reply.get("choices"), list) and choices:
        reply = choices[0]
    return one_line(_words(reply.get("message", reply) if isinstance(reply, dict) else reply))


class _Requests:
    """A log of requests repeats the conversation so far on each line."""

    def __init__(self) -> None:
        self._ends: dict[bytes, dict[str, None]] = {}  # the conversations that so far have the same turns
        self.joined = 0

    def new(self, said: list[_Said], named: str) -> list[_Said]:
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


def _everything_said(path: Path, requests: _Requests) -> Iterator[_Said]:
    for number, (place, value) in enumerate(items(path), 1):
        if (messages := messages_in(value)) is None:
            yield from [_said(value, place)] if value else ()
            continue
        fields = fields_of(value) if isinstance(value, dict) else {}
        named = str(first_of(fields, CONVERSATION)).strip()
        own = named or str(first_of(fields, ("id", "uuid"))).strip() or f"#{number}"
        said = [_said(each, f"{place}, message {at}", own) for at, each in enumerate(messages, 1)]
        if (reply := _reply(fields)) and [each.text for each in said[-1:]] != [reply]:
            said.append(_Said(place, "assistant", reply, "", own, ""))
        said = requests.new(said, named)
        # Only the first takes the line's date: the others follow whatever came before them.
        yield from (replace(each, when=each.when or _when(fields)) for each in said[:1])
        yield from said[1:]


def _dated(said: list[_Said]) -> Iterator[tuple[_Said, Moment | None]]:
    """A turn with no date has that of the one before it in its conversation, or else of the next."""
    orders = date_orders(each.when for each in said)
    latest = {each.conversation: each.when for each in reversed(said) if each.when}
    for each in said:
        if each.when:
            latest[each.conversation] = each.when
        try:
            if latest and each.conversation not in latest:
                raise ValueError("this conversation has no date, though others have. Add a `timestamp`")
            yield each, moment(latest[each.conversation], orders) if latest else None
        except ValueError as error:
            raise CtxbenchError(f"{each.place}: {error}.") from None


def read_log(path: Path) -> tuple[History, list[str]]:
    """Turns that name no conversation make one for each day."""
    said, size, requests = [], 0, _Requests()
    for each in _everything_said(path, requests):
        said.append(each)
        refuse_above(size := size + len(each.text), MAX_TEXT_MEGABYTES, f"The text in {path}")
    conversations: dict[tuple[str, str], list[Turn]] = {}
    left_out = Counter[str]()
    for each, at in _dated(said):
        if each.speaker.casefold() in _INSTRUCTIONS or not each.text:
            left_out["system prompts" if each.text else "turns with no text"] += 1
            continue
        turns = conversations.setdefault(
            (each.conversation, "" if each.conversation or not at else at.day), []
        )
        turns.append(Turn(each.speaker, each.text, at, (each.own_id, each.conversation)))
    if not conversations:
        raise CtxbenchError(
            f'{path} holds no turns. Write one on each line: {{"role": "user", "content": "Hi"}}.'
        )
    warnings = [f"{path}: {what} are left out ({count:,})." for what, count in left_out.items()]
    if requests.joined:
        warnings.append(
            f"{path}: lines that repeat an earlier one and go on are read as the same conversation "
            f"({requests.joined:,}). To keep them apart, give each a `conversation`."
        )
    if not any(each.when for each in said):
        warnings.append(f"{path} has no dates, so its turns are shown without. Add a `timestamp` to each.")
    ordered = (
        sorted(turns, key=lambda turn: turn.moment.instant if turn.moment else 0)
        for turns in conversations.values()
    )
    return History(ordered), warnings
