"""Reads a JSON list of labelled episodes."""

from collections import Counter
from pathlib import Path
from typing import Any

from benchmark_assets.kinds.retention.episode import Episode, Labelled
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables.json_rows import cell_text, parsed_json
from benchmark_tasks.data.text import read_text
from benchmark_tasks.data.values import TRUTH

MOST_MEGABYTES = 50
MOST_MESSAGES = 2000
MOST_CHARACTERS = 10_000

_MESSAGES = "string_relevant_messages"


def _bare(key: str) -> str:
    return "".join(filter(str.isalnum, key.casefold()))


def _value(given: Any, key: str, where: str) -> Any:
    """`isRelevant`, `is_relevant` and `IsRelevant` are one key."""
    if not isinstance(given, dict):
        raise CtxbenchError(f"{where} is not an object. Write it as one, with `{key}`.")
    found = [value for name, value in given.items() if _bare(name) == _bare(key)]
    if len(found) != 1:
        raise CtxbenchError(f"{where} has {'more than one' if found else 'no'} `{key}`. Give it one.")
    return found[0]


def _text(given: Any, key: str, where: str) -> str:
    value = _value(given, key, where)
    text = "" if isinstance(value, list | dict) else cell_text(value, where).strip()
    if not 0 < len(text) <= MOST_CHARACTERS:
        raise CtxbenchError(f"{where}: `{key}` must be a text of 1 to {MOST_CHARACTERS:,} characters.")
    return text


def _is_relevant(message: Any, where: str) -> bool:
    if (label := _text(message, "isRelevant", where).casefold()) not in TRUTH:
        raise CtxbenchError(f"{where}: `isRelevant` is {label[:40]!r}. Write true or false.")
    return TRUTH[label]


def _episode(given: Any, where: str) -> Labelled:
    messages = _value(given, _MESSAGES, where)
    if not (isinstance(messages, list) and 0 < len(messages) <= MOST_MESSAGES):
        raise CtxbenchError(f"{where}: `{_MESSAGES}` must be a list of 1 to {MOST_MESSAGES:,} messages.")
    placed = [(message, f"{where}, message {number}") for number, message in enumerate(messages, start=1)]
    episode = Episode(
        _text(given, "episode_id", where),
        _text(given, "conversation_domain", where),
        _text(given, "difficulty", where).casefold(),
        tuple(_text(message, "text", at) for message, at in placed),
    )
    return Labelled(episode, frozenset(place for place, each in enumerate(placed) if _is_relevant(*each)))


def read_episodes(path: Path) -> list[Labelled]:
    listed = parsed_json(read_text(path, MOST_MEGABYTES), str(path))
    if not (isinstance(listed, list) and listed):
        raise CtxbenchError(f"{path} must hold a JSON list of episodes, each with its `{_MESSAGES}`.")
    found = [_episode(each, f"{path}, episode {number}") for number, each in enumerate(listed, start=1)]
    if twice := [key for key, count in Counter(each.episode.id for each in found).items() if count > 1]:
        raise CtxbenchError(f"{path}: several episodes have the `episode_id` {some(twice)}. Renumber them.")
    return found
