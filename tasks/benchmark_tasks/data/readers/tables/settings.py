"""How a table is read, where the user says so."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from benchmark_tasks.data.settings import Distinct, Listed, Settings

Columns = Annotated[tuple[str, ...], Listed, Distinct]

# As `header`, `id`, `name`, `time` or `references`: the table has no such thing.
NONE = "none"


class TableSettings(Settings):
    """The `table:` block of a suite. Whatever it leaves out is worked out from the data."""

    encoding: str = "utf-8"
    rows: str | None = None
    header: PositiveInt | Literal["none"] | None = None
    quotes: Literal["standard", "none"] | None = None
    ragged: Literal["fill", "skip"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    text: Columns = ()
    ignore: Columns = ()

    kind: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")] | None = None
    id: Columns | None = None
    name: Columns | None = None
    time: str | None = None
    references: Columns | None = None
