"""The suite that `init` proposes for documents or conversations, with drafted tasks if they bring none."""

from dataclasses import replace

from benchmark_assets.cli.init.draft import Draft, setting
from benchmark_assets.cli.init.given import Given, rehearse
from benchmark_assets.cli.init.tasks import TASKS, tasks_setting
from benchmark_assets.cli.terminal import say
from benchmark_partitions.models import Model
from benchmark_tasks.data.readers.chats import reading as chats
from benchmark_tasks.data.readers.documents.chunking import by_document
from benchmark_tasks.data.readers.documents.reading import is_dataset
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.conversations import tasks as chat_tasks
from benchmark_tasks.suites.conversations.suite import ConversationsSuite
from benchmark_tasks.suites.documents.datasets import read_dataset
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.documents.tasks import from_file

_LIMIT_OF_DOCUMENTS, _LIMIT_OF_CHATS = 60, 40


def documents_draft(given: Given, name: str, model: Model, overwrite: bool) -> Draft:
    suite = DocumentsSuite(kind="documents", **given.settings)
    capture = suite.capture()
    say(
        f"{given.data}: {len(capture.records):,} passages from {capture.provenance['documents']} document(s)."
    )
    draft = given.start("documents")
    if not given.tasks and is_dataset(suite.data) and read_dataset(suite.data).tasks:
        draft.lines.append(
            setting(f"limit: {_LIMIT_OF_DOCUMENTS}", "of its own questions; remove it to ask all")
        )
        suite = suite.model_copy(update={"limit": _LIMIT_OF_DOCUMENTS})
    elif not given.tasks:
        passages, documents = capture.records, by_document(capture.records)
        draft.lines.append(
            tasks_setting(
                passages,
                given.data,
                name,
                model,
                overwrite,
                lambda file: from_file(file, documents, TASKS, False),
            )
        )
        suite = DocumentsSuite(kind="documents", **replace(given, tasks=TASKS).settings)
    rehearse(suite, capture, draft)
    return draft


def _as_passage(turn: Record) -> Record:
    said, fields = turn.shown.partition(f"{turn.name}: ")[2], {"document": turn.fields["conversation"]}
    return Record(turn.id, "passage", f"What {turn.name} said in a chat", "", fields, shown=said)


def conversations_draft(given: Given, name: str, model: Model, overwrite: bool) -> Draft:
    suite, draft = ConversationsSuite(kind="conversations", **given.settings), given.start("conversations")
    capture = suite.capture()
    if chats.is_dataset(suite.data):
        if not given.tasks:
            draft.lines.append(
                setting(f"limit: {_LIMIT_OF_CHATS}", "of its own questions; remove it to ask all")
            )
            suite = suite.model_copy(update={"limit": _LIMIT_OF_CHATS})
    else:
        turns = list(capture.records)
        conversations = len({turn.fields["conversation"] for turn in turns})
        say(f"{given.data}: {len(turns):,} turns in {conversations:,} conversation(s).")
        if not given.tasks:
            passages = list(map(_as_passage, turns))
            draft.lines.append(
                tasks_setting(
                    passages,
                    given.data,
                    name,
                    model,
                    overwrite,
                    lambda file: chat_tasks.from_file(file, turns, TASKS),
                )
            )
            suite = ConversationsSuite(kind="conversations", **replace(given, tasks=TASKS).settings)
    rehearse(suite, capture, draft)
    return draft
