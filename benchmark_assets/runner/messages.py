"""What the runner and the cell process say to each other."""

from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.harnesses.prompting import Prompt
from benchmark_assets.strategies.loading import StrategyCode
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_resources.chat import Reply, Stopped
from benchmark_tasks.record import Store


@dataclass(frozen=True)
class Setup:
    strategy: StrategyCode
    store: Store
    indexes: Path
    harness: str | None = None


@dataclass(frozen=True)
class Job:
    """With no prompt, only the context is wanted."""

    query: Query
    prompt: Prompt | None = None


@dataclass(frozen=True)
class Done:
    """Ends a job. Before it, the process may send requests for the model, each of which is answered."""

    result: Reply | Stopped | None
    context: Context | None = None
    seconds: float | None = None
    steps: dict[str, float] | None = None
