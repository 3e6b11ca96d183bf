from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    """Cells as text, as the source spelt them. An empty cell is `""`.

    `where` names the source in messages, and `title` says what a row is, as a file's or a sheet's name
    does. `places` has one entry for each row, such as `line 7`.
    """

    where: str
    title: str
    columns: tuple[str, ...]
    rows: Sequence[Mapping[str, str]]
    places: Sequence[str]
    provenance: Mapping[str, str] = field(default_factory=dict)
