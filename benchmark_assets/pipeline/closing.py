"""What a run ends by saying. The report keeps it, so that a run with nothing to do works none of it out."""

from pathlib import Path

from pydantic import BaseModel

from benchmark_assets.home.folder import Home
from benchmark_assets.report.table import Table
from benchmark_tasks.data.files import write_text


def closing_file(home: Home) -> Path:
    return home.results / "closing.json"


class Trouble(BaseModel, frozen=True):
    """A strategy or a cell with errors or budget stops. The next run takes up the `resumable` ones."""

    suite: str
    key: str
    errors: int
    budget_stops: int
    resumable: int


class Closing(BaseModel, frozen=True):
    """`shown` is the report in brief. In `failed_audits`, a fault with no cell is no attempt's."""

    shown: list[Table | str]
    problems: list[str]
    alarms: list[str]
    troubles: list[Trouble]
    failed_audits: list[tuple[str, str | None]]

    @classmethod
    def of(cls, home: Home) -> "Closing":
        return cls.model_validate_json(closing_file(home).read_bytes())

    def keep_in(self, home: Home) -> None:
        write_text(closing_file(home), self.model_dump_json())
