"""What every suite kind offers. A kind is its settings in the study file, with these methods."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, PositiveInt

from benchmark_tasks.data.chat import Reply, Request
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.settings import StudyPath
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sources.source import CONTEXT_BUDGET, Source
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.variants import Strategies

RECORDS = "records"
NA = "na"  # stands in a cell for an axis that it does not use


@dataclass(frozen=True)
class Scaled:
    """One store's records, and the labels that are kept apart from them.

    The tasks whose `store` is `name` are asked of it. Results are grouped by `scale`.
    """

    scale: int
    records: Sequence[Record]
    labels: Iterable[Mapping[str, object]]
    name: str = ""


@dataclass(frozen=True)
class Version:
    snapshot: Snapshot
    records: Sequence[Record]


@dataclass(frozen=True)
class Played:
    """What happened in an attempt. `calls` are the ledger's rows, and `request` is the last one answered.

    `effects` are what its tools did, and None if it never reached its workspace.
    """

    calls: Sequence[Mapping[Any, Any]]
    replies: Sequence[Reply]
    request: Request | None
    effects: Sequence[Mapping[str, str]] | None


@dataclass(frozen=True)
class Built:
    tasks: Sequence[Task]
    stores: Iterable[Scaled]
    warnings: Sequence[str]


class Suite(Source):
    """Asks questions of a source. A kind extends the source of its data, whose keys it shares."""

    default_strategies: ClassVar[tuple[str, ...]]
    streamed: ClassVar[bool] = False  # its checks and `build` get a snapshot as a `Stream`, not as a list
    record_unit: ClassVar[str] = RECORDS  # what the report calls the records
    scale_unit: ClassVar[str] = ""  # what a scale counts, if not those
    context_noun: ClassVar[str] = "data"  # as in "answered without the data"
    weighs_building: ClassVar[bool] = False  # the report sets it against asking, even if no model builds
    takes: ClassVar[tuple[str, ...]] = ("tasks", "plugins")  # what a user may bring, by its key in the study
    structured: ClassVar[bool] = True  # replies are held to a schema, which keeps a model from calling tools
    default_allowance: ClassVar[int | None] = None  # tokens for an attempt, where the study gives none

    snapshot: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{8,64}$")] | None = Field(
        default=None,
        description="The hash of a snapshot to pin, or its first 8 or more digits. Else the latest.",
    )
    tasks: StudyPath | None = Field(default=None, description="A file of your own questions.")
    strategies: Strategies | None = Field(
        default=None, description="This suite's own strategies. Else the study's."
    )
    context_budget: PositiveInt = Field(
        default=CONTEXT_BUDGET,
        description="The most tokens that a strategy should hand over. `full` and `oracle` ignore it.",
    )
    limit: PositiveInt | None = Field(
        default=None, description="Only the first so many tasks. Of a question set, a seeded sample."
    )

    def real_records(self, snapshot: Snapshot, sizes: Sequence[int]) -> int:
        """How many records of the snapshot are in stores of these sizes."""
        return snapshot.size

    @abstractmethod
    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built: ...

    def with_history(self, current: Version, earlier: Iterable[Version]) -> Sequence[Record]:
        """The records to build on. `earlier` has the source's older snapshots, oldest first."""
        return current.records

    def answers_at(self, scale: int) -> bool:
        """Whether models answer at this scale. Retrieval is measured at all of them."""
        return True

    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        """Lists the tasks whose answer this store does not bear out. It must hold their evidence at least."""
        shown = {record.id: record.shown for record in store.records()}
        return [
            f"{task.id}: its evidence is not in the store"
            for task in tasks
            if not all(key in shown for key in task.evidence)
            or not all(any(quote in shown[key] for key in task.evidence) for quote in task.quotes)
        ]

    @abstractmethod
    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool: ...

    def score(self, task: Task, reply: str, snapshot: Snapshot) -> float:
        """From 0 to 1, for a kind that gives part marks."""
        return float(self.grade(task, reply, snapshot))

    def measure(self, task: Task, played: Played) -> Mapping[str, Any]:
        """Columns to record with an attempt: the kind's own, and any general ones that it knows better."""
        return {}

    def mark(self, task: Task, row: Mapping[str, Any], snapshot: Snapshot) -> Mapping[str, Any]:
        """Grades a recorded attempt from its row alone: `score`, `correct`, and any other columns."""
        score = self.score(task, row["reply"], snapshot) if row["status"] == "answered" else 0.0
        return {"score": score, "correct": score >= 1}

    def watched(self, data: Path) -> Path:
        """The file or folder that changes whenever a capture would."""
        return data

    def source_state(self) -> object:
        """All that a capture and a build would find in the source, as JSON. None if its files tell that."""
        return None

    def models_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        """Those that the strategy is measured with: `NA` alone, if it calls none."""
        return listed

    def harnesses_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        """Those on which this kind can play the strategy."""
        return listed
