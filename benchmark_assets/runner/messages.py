"""What the runner and the cell process say to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.harnesses.protocol import HarnessConfig, ReportedUsage
from benchmark_assets.strategies.acting import Effect
from benchmark_assets.strategies.loading import StrategyCode
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_tasks.data.chat import Reply, Request, Stage, Stopped
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.task import Task


@dataclass(frozen=True)
class SelectorLimits:
    """What a strategy that calls the selector is told of it."""

    room: int
    max_output: int
    budget: int


@dataclass(frozen=True)
class Setup:
    strategy: StrategyCode
    store: Store
    indexes: Path
    harness: str | None = None
    selector: SelectorLimits | None = None
    harness_config: HarnessConfig | None = None

    @cached_property
    def index(self) -> Path:
        return self.strategy.index_in(self.indexes, self.store)

    @property
    def is_prepared(self) -> bool:
        return self.strategy.has_prepared(self.index)

    @property
    def preparation_id(self) -> str:
        return f"prepare-{self.index.name}"


@dataclass(frozen=True)
class Job:
    """With no prompt, only the context is wanted. One that `follows` keeps its lane's last workspace.

    A strategy's own answer is the reply if it suits `answer_type`, which is empty if none may be.
    """

    query: Query
    prompt: Prompt | None = None
    history: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    served: Mapping[str, str] = field(default_factory=dict)
    follows: bool = False
    answer_type: str = ""


@dataclass(frozen=True)
class Call:
    stage: Stage
    request: Request


@dataclass(frozen=True)
class Done:
    """Ends a setup or a job. Before it, the process may send calls, each of which is answered.

    After a setup, the times are those of preparing, and None if the index was already there.
    """

    result: Reply | Stopped | None
    context: Context | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    steps: dict[str, float] | None = None
    account: ReportedUsage | None = None
    effects: Sequence[Effect] | None = None
    by_strategy: bool = False


def unreadable(task: Task) -> Stopped | None:
    return Stopped("error", task.unreadable) if task.unreadable else None


def could_not_start(cause: str) -> Stopped:
    return Stopped("error", f"The strategy could not start: {cause}", resumable=True)
