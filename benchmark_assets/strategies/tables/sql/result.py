"""What a query gave, as a context and as an answer."""

from dataclasses import dataclass

from benchmark_assets.strategies.protocol import Context
from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.tables.sql.schema import TWIN
from benchmark_assets.strategies.text.fitting import clip, cost, fitting

Cell = str | float | None

_NOTE_TOKENS = 14


def _text(cell: Cell) -> str:
    return "none" if cell is None else written(cell) if isinstance(cell, float) else str(cell)


@dataclass(frozen=True)
class Result:
    """The first `rows` of a query's `total`. A `truth` is the answer to a yes-or-no question."""

    sql: str
    columns: list[str]
    rows: list[list[Cell]]
    total: int
    truth: bool | None = None

    @property
    def is_empty(self) -> bool:
        return all(cell is None for row in self.rows for cell in row)

    def _cells(self, row: list[Cell]) -> list[tuple[str, Cell]]:
        """A row by column, without the twins that `SELECT *` brings."""
        twins = {name + TWIN for name in self.columns}
        named = [(name, cell) for name, cell in zip(self.columns, row, strict=True) if name not in twins]
        return [(name if len(name) < 40 else "result", cell) for name, cell in named]

    def lines(self) -> list[str]:
        if self.truth is not None:
            return [f"answer: {'yes' if self.truth else 'no'}"]
        return [" | ".join(f"{name}: {_text(cell)}" for name, cell in self._cells(row)) for row in self.rows]

    def answer(self) -> list[str] | None:
        """The values row by row, or None if there are none or some rows are missing."""
        if self.truth is not None:
            return [str(self.truth).lower()]
        if self.is_empty or self.total > len(self.rows):
            return None
        return [_text(cell) for row in self.rows for _, cell in self._cells(row) if cell is not None]

    def within(self, limit: int) -> Context:
        heading, lines = clip(f"Result of {self.sql}", limit // 2), self.lines()
        total = 1 if self.truth is not None else self.total
        left = limit - cost(heading)
        left -= _NOTE_TOKENS * (total > len(lines) or sum(map(cost, lines)) > left)
        shown = fitting(lines, left) or [start for line in lines[:1] if (start := clip(line, left - 1))]
        note = [f"({len(shown)} of {total} rows shown)"] if len(shown) < total else []
        text = "\n".join([heading, *shown, *(note if total else ["(This query gave no rows.)"])])
        return Context(clip(text.strip(), limit), derived=True, answer=self.answer())
