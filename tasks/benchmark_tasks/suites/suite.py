"""What every suite kind offers. A kind is its settings in the study file, with these methods."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, cast

from pydantic import AfterValidator, Field, PositiveInt

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.chat import Reply, Request
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.live import Data
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.settings import Distinct, Listed, Settings, StudyPath
from benchmark_tasks.data.snapshot import Check, Snapshot
from benchmark_tasks.data.text import codec
from benchmark_tasks.suites.kinds import SUITE_KINDS as SUITE_KINDS
from benchmark_tasks.suites.task import Task

CONTEXT_BUDGET = 1200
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


def _known_encoding(name: str) -> str:
    try:
        codec(name)
    except CtxbenchError:
        raise ValueError(
            f"`{name}` is no text encoding. Give one such as cp1252, latin-1 or utf-16"
        ) from None
    return codecs.lookup(name).name


class Suite(Settings, ABC):
    default_strategies: ClassVar[tuple[str, ...]]
    streamed: ClassVar[bool] = False  # its checks and `build` get a snapshot as a `Stream`, not as a list
    record_unit: ClassVar[str] = RECORDS  # what the report calls the records
    scale_unit: ClassVar[str] = ""  # what a scale counts, if not those
    context_noun: ClassVar[str] = "data"  # as in "answered without the data"
    weighs_building: ClassVar[bool] = False  # the report sets it against asking, even if no model builds
    takes: ClassVar[tuple[str, ...]] = ("tasks", "plugins")  # what a user may bring, by its key in the study
    structured: ClassVar[bool] = True  # replies are held to a schema, which keeps a model from calling tools
    default_allowance: ClassVar[int | None] = None  # tokens for an attempt, where the study gives none

    kind: str
    data: Data
    snapshot: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{8,64}$")] | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    tasks: StudyPath | None = None
    strategies: Annotated[tuple[str, ...], Listed, Distinct] | None = None
    context_budget: PositiveInt = CONTEXT_BUDGET
    limit: PositiveInt | None = None

    @abstractmethod
    def capture(self) -> Capture: ...

    @abstractmethod
    def checks(self) -> Mapping[str, Check]:
        """What a candidate must pass, by name."""

    @abstractmethod
    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built: ...

    def in_order(self, records: Sequence[Record]) -> Sequence[Record]:
        """A capture's records as a store with no padding holds them."""
        return records

    def about(self, question: str) -> tuple["Suite", str]:
        """For one question outside a study: the part of the data that it is asked of, and a line on that."""
        return self, ""

    def with_history(self, current: Version, earlier: Iterable[Version]) -> Sequence[Record]:
        """The records to build on. `earlier` has the source's older snapshots, oldest first."""
        return current.records

    def answers_at(self, scale: int) -> bool:
        """Whether models answer at this scale. Retrieval is measured at all of them."""
        return True

    @abstractmethod
    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        """Lists the tasks whose answer this store does not bear out."""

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

    def models_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        """Those that the strategy is measured with: `NA` alone, if it calls none."""
        return listed

    def harnesses_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        """Those on which the strategy makes sense."""
        return [name for name in listed if strategy != "memory_search" or name == "openclaw"]


def is_question_set(data: object) -> bool:
    from benchmark_tasks.suites.question_sets.layout import files_named

    return isinstance(data, Path) and bool(files_named(data))


def suite_class(kind: str, question_set: bool) -> type[Suite]:
    if not question_set:
        return cast(type[Suite], SUITE_KINDS.load(kind))
    from benchmark_tasks.suites.question_sets.suite import SETS

    if kind not in SETS:
        raise ValueError(f"a question set is of the kind {' or '.join(SETS)}")
    return SETS[kind]


def suite_for(data: Path) -> Suite:
    """The suite, with default settings, for data that comes with no study."""
    return suite_class(kind := kind_of(data), is_question_set(data))(kind=kind, data=data)


def kind_of(data: Path) -> str:
    """The kind of suite for data that comes with no study."""
    from benchmark_tasks.data.readers.chats.reading import is_conversations
    from benchmark_tasks.data.readers.documents.reading import FORMATS, is_documents
    from benchmark_tasks.suites.question_sets.layout import files_named

    if files := [data.parent / name for name in files_named(data)]:
        file = next(filter(Path.exists, files), None)
        return "documents" if (is_documents(file) if file else files[0].suffix in FORMATS) else "records"
    if is_conversations(data):
        return "conversations"
    return "documents" if data.exists() and is_documents(data) else "records"
