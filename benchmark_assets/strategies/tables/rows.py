"""Fits rows into a budget. Wide rows are cut to the columns that matter, and a cut list says so."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from benchmark_assets.strategies.protocol import Context
from benchmark_assets.strategies.text.fitting import CUT, clip, cost, fitting
from benchmark_tasks.data.record import UNDATED, Record

_LONGEST_CELL = 60  # tokens, in a row that is cut


def _cells(record: Record) -> dict[str, str]:
    links = {label: ", ".join(ids) or "none" for label, ids in record.refs.items()}
    return links | dict(record.fields) | ({"updated": record.updated} if record.updated != UNDATED else {})


def _narrowed(record: Record, labels: Sequence[str], longest: int) -> str:
    if record.shown:
        return record.shown
    cells = _cells(record)
    kept = {label: cells[label] for label in labels if label in cells}
    if record.name == record.id.replace(":", " ", 1):
        kept = {"id": record.id} | kept
    elif record.name not in kept.values():
        kept = {"name": record.name} | kept
    if "id" in labels:
        kept = {"id": record.id} | kept
    parts = [f"{key}: {cell if len(cell) <= longest else clip(cell, longest)}" for key, cell in kept.items()]
    return " | ".join(parts) + (CUT if cells.keys() - kept.keys() else "")


def _note(shown: int, total: int, what: str) -> str:
    return f"({shown} of {total} {what} are shown.)"


def _with_note(lines: Iterator[str], total: int, what: str, limit: int) -> tuple[list[str], int]:
    """The lines that fit, and how many of them are rows."""
    kept = fitting(lines, limit)
    if len(kept) >= total:
        return kept, len(kept)
    kept = fitting(kept, limit - cost(_note(len(kept), total, what)))
    return [*kept, _note(len(kept), total, what)] if kept else [], len(kept)


def fitted_rows(
    records: Sequence[Record],
    limit: int,
    wanted: Callable[[], Sequence[str]],
    total: int = 0,
    what: str = "matching rows",
) -> Context:
    """The records whole if all fit, else cut to the `wanted` labels, else as many as fit and a note.

    `total` counts the rows that the records stand for, where those are more.
    """
    total = max(total, len(records))
    whole = Context.of(records)
    if total == len(records) and len(whole.text.encode()) < limit:  # it fits, and no tokenizer is loaded
        return whole
    lines, count = _with_note((record.text for record in records), total, what, limit)
    if count < len(records) and ((labels := wanted()) or not count):
        longest = max(min(_LONGEST_CELL, limit // 3), limit * 2 // 3 // len(records) // (len(labels) or 1))
        if not count and (not labels or len(records) == 1):
            labels = _widest(records[0], labels, longest, limit - (total > 1) * cost(_note(1, total, what)))
        cut, more = _with_note((_narrowed(each, labels, longest) for each in records), total, what, limit)
        if more > count:
            return Context("\n".join(cut), whole.record_ids[:more], derived=True)
    if records and not count:
        note = f"\n{_note(1, total, what)}" * (total > 1)
        return Context(clip(records[0].text, limit, CUT + note), derived=True)
    return Context("\n".join(lines), whole.record_ids[:count])


def _widest(record: Record, first: Iterable[str], longest: int, limit: int) -> list[str]:
    """The labels that fit in one row: those given first, then the others."""
    labels: list[str] = []
    for label in list(dict.fromkeys(chain(first, ["id"], _cells(record))))[:100]:
        if cost(_narrowed(record, [*labels, label], longest)) <= limit:
            labels.append(label)
    return labels
