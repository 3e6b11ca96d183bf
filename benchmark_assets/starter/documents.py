"""The suite that `init` proposes for documents."""

from pathlib import Path

from benchmark_assets.cli.terminal import say
from benchmark_assets.starter.draft import comment, listed, quoted, setting
from benchmark_assets.starter.tasks import TASKS, tasks_setting
from benchmark_partitions.models import Model
from benchmark_tasks.documents_suite.chunking import by_document
from benchmark_tasks.documents_suite.datasets import read_dataset
from benchmark_tasks.documents_suite.reading import is_dataset
from benchmark_tasks.documents_suite.suite import DocumentsSuite
from benchmark_tasks.documents_suite.tasks import from_file
from benchmark_tasks.task_file import TaskFile

_CONTEXT_BUDGET = 300
_LIMIT = 60


def documents_suite(data: Path, name: str, model: Model, overwrite: bool) -> list[str]:
    """The suite's lines. Tasks are drafted with the model, unless the data or the folder has some already."""
    suite = DocumentsSuite(kind="documents", data=data)
    capture = suite.capture()
    say(f"{data}: {len(capture.records):,} passages from {capture.provenance['documents']} document(s).")
    if warning := capture.provenance.get("warning"):
        say(f"Warning: {warning}")
    lines = ["kind: documents", f"data: {quoted(data.as_posix())}"]
    if is_dataset(suite.data) and read_dataset(suite.data).tasks:
        lines.append(setting(f"limit: {_LIMIT}", "of the file's own questions; remove it to ask them all"))
    else:

        def check(tasks: TaskFile) -> None:
            from_file(tasks, by_document(capture.records), TASKS, apart=False)

        lines.append(tasks_setting(capture.records, data, name, model, overwrite, check))
    return [
        *lines,
        setting(f"context_budget: {_CONTEXT_BUDGET}", "the most tokens that a search may hand the model"),
        *comment(
            "Add `dense` or `hybrid` to search by meaning, or `selected` or `compressed` to use a model."
        ),
        f"strategies: {listed(suite.default_strategies)}",
    ]
