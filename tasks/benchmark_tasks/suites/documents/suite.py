"""The `documents` suite: its settings, its tasks and the stores that they are asked of."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field, PositiveInt

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents.chunking import by_document
from benchmark_tasks.data.readers.documents.reading import is_dataset
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sources.documents import DocumentsSource
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.documents.choices import balanced
from benchmark_tasks.suites.documents.datasets import read_dataset
from benchmark_tasks.suites.documents.tasks import Documents, clustered, from_dataset, from_file
from benchmark_tasks.suites.ordering import shuffled
from benchmark_tasks.suites.suite import Built, Scaled, Suite
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import read_task_file


class DocumentsSuite(DocumentsSource, Suite):
    default_strategies: ClassVar[tuple[str, ...]] = ("none", "full", "bm25", "lookup", "rerank", "oracle")
    record_unit = "passages"
    context_noun = "document"

    documents: PositiveInt | None = Field(
        default=None, description="Draws so many documents, with their tasks. Else all."
    )

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return is_correct(task, reply, prose=True)

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        documents: Documents = by_document(records)
        tasks, warnings = self._tasks(documents, seed)
        warnings += snapshot.warnings
        if self.documents:
            documents, tasks = _drawn(documents, tasks, self.documents, seed)
        answerable = [task for task in tasks if task.answerable]
        if bare := sum(not (task.evidence or task.profile) for task in answerable):
            warnings.append(
                f"{bare:,} of {len(tasks):,} tasks quote no evidence. "
                "Their recall is not measured, and `oracle` has nothing to give them."
            )
        if len(answerable) < len(tasks):
            # Said of every text task, or it would give away which have no answer.
            tasks = [task.replace(may_decline=task.type == "text") for task in tasks]
        tasks = list(balanced(clustered(tasks), seed))
        stores: Documents = {name: documents[name] for name in sorted({task.store for task in tasks} - {""})}
        if not self._apart():
            stores = {"": [record for passages in documents.values() for record in passages]}
            tasks = [task.replace(store="") for task in tasks]
        scale = sum(map(len, documents.values()))
        return Built(tasks, [Scaled(scale, each, (), name) for name, each in stores.items()], warnings)

    def _tasks(self, documents: Documents, seed: int) -> tuple[list[Task], list[str]]:
        if self.tasks:
            file = read_task_file(self.tasks, quoted=True)
            return from_file(file, documents, self.tasks, self._apart()), list(file.warnings)
        if is_dataset(self.data) and (dataset := read_dataset(self.data)).tasks:
            return from_dataset(dataset, documents, self.data, seed), dataset.warnings
        raise CtxbenchError(
            f"{self.data} comes with no questions. Have some drafted with `ctxbench init {self.data}`, "
            "or write a task file and name it under `tasks`."
        )


def _drawn(documents: Documents, tasks: list[Task], count: int, seed: int) -> tuple[Documents, list[Task]]:
    """Some of the documents, first those that are asked about, and the tasks that need no other."""
    asked = {task.store for task in tasks}
    kept = set(sorted(shuffled(documents, seed), key=lambda name: name not in asked)[:count])

    def needs(task: Task) -> set[str]:
        return {task.store, *(key.rpartition("#")[0] for key in task.evidence)} - {""}

    if not (left := [task for task in tasks if needs(task) <= kept]):
        raise CtxbenchError(f"No task can be answered from {count:,} of the documents. Raise `documents`.")
    return {name: passages for name, passages in documents.items() if name in kept}, left
