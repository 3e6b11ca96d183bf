"""Tells the layouts apart, and reads any of them into a snapshot's records."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmark_tasks.conversations_suite import log
from benchmark_tasks.conversations_suite.datasets import is_dataset_item, read_dataset
from benchmark_tasks.conversations_suite.history import in_snapshot
from benchmark_tasks.conversations_suite.items import head, items
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.record import Record
from benchmark_tasks.sources.capture import Capture, Stream

_SUFFIX = re.compile(r"(?:\.(?:json|jsonl|ndjson)(?:\.gz)?|^longmemeval_\w+)$", re.I)
_DATASET_KEYS = (b'"haystack_sessions"', b'"haystack_dates"', b'"dia_id"')


def _first_item(path: Path) -> object:
    with closing(items(path)) as found:
        return next((value for _, value in found if value), None)


def is_dataset(path: Path) -> bool:
    """Whether the file holds questions with its histories."""
    return is_dataset_item(_first_item(path))


def _is_turn(value: object, listed: bool) -> bool:
    """A table of reviews has an author and a text too, so that takes a further sign of a conversation."""
    fields = log.fields_of(value) if isinstance(value, dict) else {}
    if not listed:
        fields = {name: each for name, each in fields.items() if name not in ("name", "value")}
    said = not fields.keys().isdisjoint(log.TEXT) and log.first_of(fields, log.SPEAKER, str | dict)
    role = str(fields.get("role")).casefold() in ("user", "assistant", "system", "developer", "human")
    named = log.first_of(fields, ("speaker", "sender", *log.CONVERSATION)) != ""
    return bool(said) and (listed or role or named)


def is_conversations(path: Path) -> bool:
    if not (path.is_file() and _SUFFIX.search(path.name)):
        return False
    try:
        if any(map(head(path).__contains__, _DATASET_KEYS)):
            return True
        first = _first_item(path)
    except CtxbenchError:
        return path.suffix.casefold() == ".gz"  # whichever reader takes it says what is wrong
    if messages := log.messages_in(first):
        return _is_turn(messages[0], listed=True)
    return _is_turn(first, listed=False)


def _of_dataset(path: Path, only: str | None) -> Iterator[Record]:
    seen = set()
    for asked in read_dataset(path, only):
        if asked.history.name not in seen:
            seen.add(asked.history.name)
            yield from in_snapshot(asked.history)


def read_conversations(path: Path, only: str | None = None) -> Capture:
    """A log's snapshot keeps the log's own IDs, by which a task file may name its evidence."""
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "does not exist"
        raise CtxbenchError(f"{path} {problem}. Give a chat log as JSON Lines, or LongMemEval or LoCoMo.")
    if is_dataset(path):
        return Capture(Stream(lambda: _of_dataset(path, only)), {})
    if only:
        raise CtxbenchError(f"{path} is a chat log, which is one history. Remove `history`.")
    history, warnings = log.read_log(path)
    records = [
        replace(record, fields={**record.fields, "own_id": own_id, "own_conversation": conversation})
        for record, (own_id, conversation) in history.turns
    ]
    return Capture(
        Stream(records.__iter__, len(records)), {"warning": " ".join(warnings)} if warnings else {}
    )
