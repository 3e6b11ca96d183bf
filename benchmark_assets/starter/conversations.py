"""The suite that `init` proposes for conversations, and the tasks that it drafts for a chat log."""

from pathlib import Path

from benchmark_assets.cli.terminal import say
from benchmark_assets.starter.draft import comment, listed, quoted, setting
from benchmark_assets.starter.tasks import TASKS, tasks_setting
from benchmark_partitions.models import Model
from benchmark_tasks.conversations_suite.reading import is_dataset
from benchmark_tasks.conversations_suite.suite import ConversationsSuite
from benchmark_tasks.conversations_suite.tasks import from_dataset, from_file
from benchmark_tasks.record import Record

_LIMIT = 40


def _as_passage(turn: Record) -> Record:
    said, fields = turn.shown.partition(f"{turn.name}: ")[2], {"document": turn.fields["conversation"]}
    return Record(turn.id, "passage", f"What {turn.name} said in a chat", "", fields, shown=said)


def _of_log(suite: ConversationsSuite, data: Path, name: str, model: Model, overwrite: bool) -> str:
    capture = suite.capture()
    turns = list(capture.records)
    conversations = len({turn.fields["conversation"] for turn in turns})
    say(f"{data}: {len(turns):,} turns in {conversations:,} conversation(s).")
    if warning := capture.provenance.get("warning"):
        say(f"Warning: {warning}")
    passages = list(map(_as_passage, turns))
    return tasks_setting(passages, data, name, model, overwrite, lambda tasks: from_file(tasks, turns, TASKS))


def conversations_suite(data: Path, name: str, model: Model, overwrite: bool) -> list[str]:
    """The suite's lines. Tasks are drafted with the model, unless the data or the folder has some already."""
    suite = ConversationsSuite(kind="conversations", data=data)
    if is_dataset(suite.data):
        tasks, _ = from_dataset(suite.data, None, seed=0)
        say(f"{data}: {len(tasks):,} questions. Histories: {len({task.store for task in tasks}):,}.")
        asked = setting(f"limit: {_LIMIT}", "of its own questions, of every type; remove it to ask them all")
    else:
        asked = _of_log(suite, data, name, model, overwrite)
    return [
        "kind: conversations",
        f"data: {quoted(data.as_posix())}",
        asked,
        setting(
            f"context_budget: {suite.context_budget}", "the most tokens that a search may hand the model"
        ),
        *comment("Add `dense` or `hybrid` to search by meaning, or `compressed` or `files` to use a model."),
        f"strategies: {listed(suite.default_strategies)}",
    ]
