"""Writes the dates that a turn speaks of after it, as in `Ann: I left yesterday [yesterday = 2024-03-01]`."""

from datetime import date

from benchmark_assets.strategies.prose.recall.dates import Resolved, resolved
from benchmark_assets.strategies.text.transcript import is_dated, spoken, text_of
from benchmark_tasks.data.record import Record

# A longer turn is often a pasted or composed text, whose "yesterday" is not the speaker's.
_MOST_CHARACTERS = 1000


def dates_in(turn: Record) -> list[Resolved]:
    if not is_dated(turn) or len(text := text_of(turn)) > _MOST_CHARACTERS:
        return []
    found = resolved(text, date.fromisoformat(turn.updated), turn.fields.get("time", ""))
    return list({each.phrase.casefold(): each for each in found}.values())


def with_dates(turn: Record, line: str = "") -> str:
    """The turn, or a `line` that was cut from it, with a note of the dates that it holds."""
    line = line or spoken(turn)
    note = "; ".join(str(each) for each in dates_in(turn) if each.phrase in line)
    return f"{line} [{note}]" if note else line
