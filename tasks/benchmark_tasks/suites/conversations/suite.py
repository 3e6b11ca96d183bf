"""The `conversations` suite: its settings, its tasks and the stores that they are asked of."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

from pydantic import Field, PositiveInt

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats.history import by_history, in_store
from benchmark_tasks.data.readers.chats.reading import is_dataset
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.settings import Distinct, Listed
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sources.conversations import ConversationsSource
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.conversations.lengths import MeanLength, cut
from benchmark_tasks.suites.conversations.tasks import asked_alike, asked_too_early, from_dataset, from_file
from benchmark_tasks.suites.documents.choices import balanced
from benchmark_tasks.suites.documents.tasks import clustered
from benchmark_tasks.suites.suite import Built, Scaled, Suite
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import read_task_file

NEAR_ENOUGH = 0.2  # of a scale


class ConversationsSuite(ConversationsSource, Suite):
    """A scale is the length of a history in tokens."""

    default_strategies = ("none", "full", "recent", "bm25", "lookup", "rerank", "oracle")
    record_unit = "turns"
    weighs_building = True
    streamed: ClassVar[bool] = True
    scale_unit: ClassVar[str] = "history tokens"

    context_budget: PositiveInt = ConversationsSource.default_budget
    scales: Annotated[tuple[PositiveInt, ...], Listed, Distinct, Field(min_length=1)] | None = Field(
        default=None, description="History lengths in tokens. Else each history is whole."
    )
    open_tasks: bool = Field(
        default=True, description="With false, the tasks that need a judge are left out."
    )

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return is_correct(task, reply, prose=True)

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        mean, names = MeanLength(len(records)), []
        for name, turns in by_history(records):
            names.append(name)
            mean.add(list(turns))
        tasks, warnings = self._tasks(records, names, seed)
        tasks = list(balanced(clustered(list(asked_alike(tasks))), seed))
        asked = [task for task in tasks if self.open_tasks or task.type != "open"][: self.limit]
        if not asked:
            raise CtxbenchError(
                f"Every task on {self.data.name} needs a judge. Remove `open_tasks: false`, or add tasks "
                "with short answers."
            )
        warnings += snapshot.warnings
        if bare := sum(task.answerable and not (task.evidence or task.profile) for task in asked):
            risk = " `scales` may cut their answers out." if self.scales else ""
            warnings.append(
                f"{bare:,} of {len(asked):,} tasks name no evidence. Their recall is not measured, "
                f"and `oracle` has nothing to give them.{risk}"
            )
        wanted = {task.store for task in asked}
        histories = (
            (name, list(map(in_store, turns))) for name, turns in by_history(records) if name in wanted
        )
        if self.scales:
            return Built(asked, self._cut(histories, tasks, seed, warnings), warnings)
        return Built(asked, (Scaled(mean.tokens, turns, (), name) for name, turns in histories), warnings)

    def _cut(
        self,
        histories: Iterator[tuple[str, list[Record]]],
        tasks: Sequence[Task],
        seed: int,
        warnings: list[str],
    ) -> Iterator[Scaled]:
        """Adds to `warnings` once the last store is made."""
        missed: dict[int, list[int]] = {}
        for name, turns in histories:
            own = [task for task in tasks if task.store == name]
            for scale in sorted(self.scales or ()):
                kept, tokens = cut(turns, own, scale, seed)
                if abs(tokens - scale) > scale * NEAR_ENOUGH:
                    missed.setdefault(scale, []).append(tokens)
                yield Scaled(scale, kept, (), name)
        warnings += (
            f"At the scale of {scale:,} tokens, some histories hold {some(map(str, sorted(sizes)))}. "
            "A history is never padded, and keeps every conversation that its questions need."
            for scale, sizes in sorted(missed.items())
        )

    def _tasks(self, records: Sequence[Record], names: list[str], seed: int) -> tuple[list[Task], list[str]]:
        if self.tasks and len(names) > 1:
            raise self._several()
        if self.tasks:
            file = read_task_file(self.tasks, quoted=True)
            tasks = from_file(file, list(records), self.tasks)
            warnings = [*file.warnings, *asked_too_early(tasks, records, self.tasks)]
            return [task.replace(store=names[0]) for task in tasks], warnings
        tasks, warnings = from_dataset(self.data, self.history, seed) if is_dataset(self.data) else ([], [])
        if not tasks:
            raise CtxbenchError(
                f"{self.data} comes with no questions. Write a task file, and name it under `tasks` or with "
                f"`--tasks`. `ctxbench init {self.data}` starts one."
            )
        if lost := [task.id for task in tasks if task.store not in names]:
            raise CtxbenchError(
                f"{self.data}: the history of {some(lost)} is not in the snapshot. "
                "Use `ctxbench run` with no `snapshot`."
            )
        return tasks, warnings
