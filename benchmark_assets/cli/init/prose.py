"""The suite that `init` proposes for documents or conversations, with drafted tasks if they bring none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.cli.drafting.file import is_untouched
from benchmark_assets.cli.init.draft import Draft, setting
from benchmark_assets.cli.init.given import Given, rehearse
from benchmark_assets.cli.init.tasks import TASKS, keep_tasks, write_tasks
from benchmark_assets.cli.terminal import say
from benchmark_partitions.models import Model
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.readers.chats import reading as chats
from benchmark_tasks.data.readers.documents.chunking import by_document
from benchmark_tasks.data.readers.documents.reading import is_dataset
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.conversations import tasks as chat_tasks
from benchmark_tasks.suites.documents.datasets import read_dataset
from benchmark_tasks.suites.documents.tasks import from_file
from benchmark_tasks.suites.task_file import TaskFile

_LIMITS = {"documents": 60, "conversations": 40}  # of the questions that data brings


@dataclass(frozen=True)
class _Material:
    """What tasks are drafted from. `check` raises if a task file does not suit the data."""

    passages: Sequence[Record]
    check: Callable[[TaskFile], object]


def _of_documents(given: Given, path: Path, capture: Capture) -> _Material | None:
    passages = capture.records
    say(f"{given.data}: {len(passages):,} passages from {capture.provenance['documents']} document(s).")
    if given.tasks or (is_dataset(path) and read_dataset(path).tasks):
        return None
    return _Material(passages, lambda tasks: from_file(tasks, by_document(passages), TASKS, False))


def _as_passage(turn: Record) -> Record:
    said, fields = turn.shown.partition(f"{turn.name}: ")[2], {"document": turn.fields["conversation"]}
    return Record(turn.id, "passage", f"What {turn.name} said in a chat", "", fields, shown=said)


def _of_chats(given: Given, path: Path, capture: Capture) -> _Material | None:
    if chats.is_dataset(path):
        return None
    turns = list(capture.records)
    conversations = len({turn.fields["conversation"] for turn in turns})
    say(f"{given.data}: {len(turns):,} turns in {conversations:,} conversation(s).")
    if given.tasks:
        return None
    return _Material(list(map(_as_passage, turns)), lambda tasks: chat_tasks.from_file(tasks, turns, TASKS))


# Each says what was read, and gives None if there are questions already.
_MATERIALS = {"documents": _of_documents, "conversations": _of_chats}


def prose_draft(kind: str, given: Given, name: str, model: Model, overwrite: bool) -> Draft:
    suite, draft = given.suite(kind), given.start(kind)
    capture = suite.capture()
    if material := _MATERIALS[kind](given, Path(str(suite.data)), capture):
        if not TASKS.exists() or (overwrite and is_untouched(TASKS)):
            write_tasks(material.passages, given.data, name, model)
        else:
            keep_tasks(material.check)
        draft.lines.append(setting(f"tasks: {TASKS}", "yours to edit"))
        suite = given.suite(kind, tasks=TASKS)
    elif not given.tasks:
        draft.lines.append(setting(f"limit: {_LIMITS[kind]}", "of its own questions; remove it to ask all"))
        suite = given.suite(kind, limit=_LIMITS[kind])
    rehearse(given, suite, capture, draft)
    return draft
