"""What every live source has: a schedule, a deadline and a name that holds no secret."""

from abc import ABC, abstractmethod
from typing import Annotated

from pydantic import Field

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.live.cron import Cron
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.settings import Settings

Seconds = Annotated[float, Field(gt=0, le=86_400)]


class Live(Settings, ABC):
    source: str
    schedule: Cron = "0 6 * * *"

    @abstractmethod
    def fetch(self) -> Capture | Table:
        """All of the data, or a `CtxbenchError`. Never a part."""

    @abstractmethod
    def __str__(self) -> str:
        """Snapshots are kept under this name, so it differs wherever the settings ask for other data."""
