"""How a table is read, where the user says so."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from benchmark_tasks.data.settings import Distinct, Listed, Settings

Columns = Annotated[tuple[str, ...], Listed, Distinct]

# As `header`, `id`, `name`, `time` or `references`: the table has no such thing.
NONE = "none"


class TableSettings(Settings):
    """The `table:` block of a suite. Whatever it leaves out is worked out from the data."""

    encoding: str = Field(default="utf-8", description="The table's encoding, where it is not the suite's.")
    rows: str | None = Field(
        default=None,
        description="The one sheet, SQLite table or view, or file of a folder to read, or a dotted path "
        "into JSON. By default all tables are read, and of JSON the longest list.",
    )
    header: PositiveInt | Literal["none"] | None = Field(
        default=None,
        description="The header's line or row number, or `none`, which names the columns column_1 and so on.",
    )
    quotes: Literal["standard", "none"] | None = Field(
        default=None,
        description="`none` reads quotes as plain text. `standard` accepts any quoted cell of several "
        "lines. By default a cell that seems to hold whole rows is refused.",
    )
    ragged: Literal["fill", "skip"] | None = Field(
        default=None,
        description="`skip` leaves out rows that do not match the header, and `fill` completes short ones. "
        "By default they are refused.",
    )
    dates: Literal["day-first", "month-first"] | None = Field(
        default=None, description="How to read 03/04/2025, where its column does not settle it."
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="How to read 1,234, where its column does not settle it."
    )
    text: Columns = Field(
        default=(), description="Columns that get no typed values, in every table that has them."
    )
    ignore: Columns = Field(default=(), description="Columns to leave out, of every table that has them.")

    kind: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")] | None = Field(
        default=None,
        description="What one row is. By default it comes from the ID's heading, else a plural in the "
        "file's or sheet's name, else it is `item`.",
    )
    id: Columns | None = Field(
        default=None,
        description="The columns that tell rows apart. `none` numbers the rows. By default a column headed "
        "like id, sku or part_no, else a first column of codes, if no cell repeats or is empty.",
    )
    name: Columns | None = Field(
        default=None,
        description="The columns that questions call a row by. `none` uses the ID. By default name, first "
        "and last name, or title, else the most varied short text.",
    )
    time: str | None = Field(
        default=None,
        description="The date from which a row holds, the time of a reading, or `none`. By default a column"
        " like updated or hired, if no name repeats; never a birth or an end.",
    )
    references: Columns | None = Field(
        default=None,
        description="Columns that hold IDs of other rows, or `none`. By default those whose values are all "
        "such IDs. If IDs are numbers, the heading must also be like manager_id.",
    )
