"""Tells the layouts apart, and reads any of them into a snapshot's records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmark_tasks.data.capture import Capture, Stream
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.chats.datasets import is_dataset_item, read_histories
from benchmark_tasks.data.readers.chats.export import DateOrder, Export, File, open_export
from benchmark_tasks.data.readers.chats.formats import FORMATS
from benchmark_tasks.data.readers.chats.history import in_snapshot
from benchmark_tasks.data.readers.chats.items import first_item
from benchmark_tasks.data.readers.chats.log import read_log
from benchmark_tasks.data.readers.chats.said import Format
from benchmark_tasks.data.record import Record

_JSON = re.compile(r"(?:\.(?:json|jsonl|ndjson)(?:\.gz)?|^longmemeval_\w+)$", re.I)
_OTHER = re.compile(r"\.(?:(?:csv|tsv|tab|txt)(?:\.gz)?|zip)$", re.I)
_DATASET_KEYS = ('"haystack_sessions"', '"haystack_dates"', '"dia_id"')


def _names_any(path: Path, keys: tuple[str, ...]) -> bool:
    return bool(_OTHER.search(path.name) is None and any(map(File(path, None).head().__contains__, keys)))


def is_dataset(path: Path) -> bool:
    """Whether the file holds questions with its histories."""
    if not (path.is_file() and _names_any(path, (*_DATASET_KEYS, '"qa"'))):
        return False
    return is_dataset_item(first_item(File(path, None)))


def _format_of(export: Export) -> Format | None:
    formats = (FORMATS.load(name)() for name in FORMATS.paths)
    return next((each for each in formats if each.accepts(export)), None)


def is_conversations(path: Path) -> bool:
    if not (path.is_dir() or (path.is_file() and (_JSON.search(path.name) or _OTHER.search(path.name)))):
        return False
    try:
        if path.is_file() and _names_any(path, _DATASET_KEYS):
            return True
        with open_export(path, None) as export:
            return _format_of(export) is not None
    except CtxbenchError:  # whichever reader takes it says what is wrong
        return path.suffix.casefold() == ".gz" and bool(_JSON.search(path.name))


def _any_format_of(export: Export) -> Format:
    """A study says that this is a chat, so a file of no app's is a table or a log, however it looks."""
    if found := _format_of(export):
        return found
    if not export.single:
        raise CtxbenchError(
            f"{export.path} holds no export of ChatGPT, Claude, Slack, Telegram or WhatsApp. "
            "Give the export as it came, or one file of turns."
        )
    tabular = _OTHER.search(export.path.name) and not export.single.head().lstrip().startswith(("{", "["))
    return FORMATS.load("table" if tabular else "json")()


def _of_dataset(path: Path, only: str | None) -> Iterator[Record]:
    seen = set()
    for _, _, history in read_histories(path, only):
        if history.name not in seen:
            seen.add(history.name)
            yield from in_snapshot(history)


def read_conversations(
    path: Path, only: str | None = None, encoding: str = "utf-8", dates: DateOrder | None = None
) -> Capture:
    """Reads a dataset, export or log as turns.

    A log's snapshot keeps the log's own IDs, by which a task file may name its evidence.
    """
    if not (path.is_file() or path.is_dir()):
        raise CtxbenchError(f"{path} does not exist. Give a chat export or log, or LongMemEval or LoCoMo.")
    if is_dataset(path):
        return Capture(Stream(lambda: _of_dataset(path, only)), {})
    if only:
        raise CtxbenchError(f"{path} is a chat log, which is one history. Remove `history`.")
    with open_export(path, encoding, dates) as export:
        history, warnings = read_log(export, _any_format_of(export))
    records = [
        replace(record, fields={**record.fields, "own_id": own_id, "own_conversation": conversation})
        for record, (own_id, conversation) in history.turns
    ]
    return Capture(Stream(records.__iter__, len(records)), {}).warned(warnings)
