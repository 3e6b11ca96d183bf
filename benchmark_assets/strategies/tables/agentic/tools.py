"""What the selector may call, and what comes back."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.strategies.protocol import Context
from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.text.fitting import clip, cost, fitting
from benchmark_tasks.data.sql.sandbox import run_isolated

_NOW = re.compile(r"(?<=[(,])\s*'now'|\bcurrent_(?:date|timestamp)\b", re.IGNORECASE)
_NOTE_TOKENS = 14


@dataclass(frozen=True)
class Result:
    """What a tool returned. A line comes with its record's ID if it is a whole record, else from `sql`."""

    lines: tuple[tuple[str | None, str], ...]
    total: int
    sql: str = ""

    def within(self, limit: int) -> Context:
        kept = [clip(f"Result of {self.sql}", limit // 2)] if self.sql else []
        left = limit - sum(map(cost, kept))
        if self.sql and (self.total > len(self.lines) or sum(cost(line) for _, line in self.lines) > left):
            left -= _NOTE_TOKENS
        whole = fitting((line for _, line in self.lines), left)
        ids = [key for key, _ in self.lines[: len(whole)] if key]
        shown = whole or [start for _, line in self.lines[:1] if (start := clip(line, left - 1))]
        kept += shown
        if self.sql and (len(shown) < self.total or not self.total):
            kept.append(f"({len(shown)} of {self.total} rows shown)" if self.total else "(no rows)")
        return Context(clip("\n".join(kept), limit), tuple(ids), derived=bool(self.sql))


def _cell(value: str | float | None) -> str:
    return "none" if value is None else written(value) if isinstance(value, float) else str(value)


def computes_with(sql: str, column: str) -> bool:
    """Whether a query may do more with a column than show it."""
    shown = re.match(r"\s*select\s(?:\s*\*|[\w\s,.\"]+?)\sfrom\b", sql, re.IGNORECASE)
    rest = sql[shown.end() :] if shown else sql
    named = re.compile(rf"\b{column}\b", re.IGNORECASE)
    indirect = re.search(r"\bby\s+\d", rest, re.IGNORECASE) or re.search(r"\sas\s", sql, re.IGNORECASE)
    return bool(named.search(sql if indirect else rest))


def run_query(database: Path, sql: str, today: str) -> Result:
    """Runs a model's query. `now` is the day of asking, so that the rows are the same whenever it runs."""
    dated = _NOW.sub(lambda _: "'{}'".format(today.replace("'", "")), sql)
    columns, rows, total = run_isolated(database, dated)
    lines = (" | ".join(map("{}: {}".format, columns, map(_cell, row))) for row in rows)
    return Result(tuple((None, line) for line in lines), total, " ".join(sql.split()))
