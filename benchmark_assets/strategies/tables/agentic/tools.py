"""What the selector may call, and what comes back."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.strategies.protocol import Context
from benchmark_assets.strategies.tables.agentic import sandbox
from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.text.fitting import clip, cost

MOST_SECONDS = 20.0
_NOW = re.compile(r"(?<=[(,])\s*'now'|\bcurrent_(?:date|timestamp)\b", re.IGNORECASE)
_NOTE_TOKENS = 14


class ToolError(Exception):
    """Goes back to the model, and never into the context."""


@dataclass(frozen=True)
class Result:
    """Each line comes with its record's ID if it is a whole record. `sql` is what worked the lines out."""

    lines: tuple[tuple[str | None, str], ...]
    total: int
    sql: str = ""

    def within(self, limit: int) -> Context:
        kept = [clip(f"Result of {self.sql}", limit // 2)] if self.sql else []
        left = limit - sum(map(cost, kept))
        if self.sql and (self.total > len(self.lines) or sum(cost(line) for _, line in self.lines) > left):
            left -= _NOTE_TOKENS
        ids, shown = [], 0
        for key, line in self.lines:
            if cost(line) > left:
                if not shown and (start := clip(line, left - 1)):
                    kept.append(start)
                    shown = 1
                break
            kept.append(line)
            ids += [key] if key else []
            left, shown = left - cost(line), shown + 1
        if self.sql and (shown < self.total or not self.total):
            kept.append(f"({shown} of {self.total} rows shown)" if self.total else "(no rows)")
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
    """`now` is the day of asking, so that a query gives the same rows whenever it runs."""
    dated = _NOW.sub(lambda _: "'{}'".format(today.replace("'", "")), sql)
    try:
        ran = subprocess.run(
            [sys.executable, "-I", "-S", sandbox.__file__],
            input=json.dumps([database.resolve().as_uri(), dated, sandbox.MOST_STEPS]),
            capture_output=True,
            text=True,
            timeout=MOST_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise ToolError("The query takes too long.") from None
    found = json.loads(ran.stdout)
    if "error" in found:
        raise ToolError(found["error"])
    lines = (
        " | ".join(f"{column}: {_cell(value)}" for column, value in zip(found["columns"], row, strict=True))
        for row in found["rows"]
    )
    return Result(tuple((None, line) for line in lines), found["total"], " ".join(sql.split()))
