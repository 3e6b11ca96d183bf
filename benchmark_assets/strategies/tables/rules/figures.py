"""Aggregates over all of a question's matches, one a line."""

from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice, product
from math import ceil, fsum

import numpy as np

from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.tables.rules.english import ROUNDING
from benchmark_assets.strategies.tables.rules.matching import Matches
from benchmark_assets.strategies.tables.rules.table import Table, seconds
from benchmark_assets.strategies.text.english import NUMBERS

FUNCTIONS: dict[str, Callable[[np.ndarray], float]] = {
    "highest": lambda values: float(values.max()),
    "lowest": lambda values: float(values.min()),
    "mean": lambda values: fsum(values) / len(values),
    "median": lambda values: float(np.median(values)),
    "total": fsum,
}
_MOST_LISTED = 5
_MOST_GROUPS = 24
_UNEVEN = 28 * 86_400  # months and years differ in length, so a missing one has no exact time
_UNITS = {"hour": "h", "day": "D", "month": "M", "year": "Y"}


def plain_decimal(value: float, question: str = "") -> str:
    """A figure as an answer, rounded if the question says to how many places."""
    exact = Decimal(f"{value + 0.0:.14g}")
    if asked := ROUNDING.search(question.lower()):
        unit = Decimal(1).scaleb(-int(NUMBERS.get(asked[1], asked[1])))
        exact = exact.quantize(unit, ROUND_HALF_UP, Context(prec=400))
    return f"{exact:f}"


def _listed(items: Iterator[str], count: int) -> str:
    more = f"; and {count - _MOST_LISTED} more" if count > _MOST_LISTED else ""
    return "; ".join(islice(items, _MOST_LISTED)) + more


def _known(table: Table, key: str, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = places[~np.isnan(table.columns[key][places])]
    return places, table.columns[key][places]


def figure(table: Table, name: str, key: str, places: np.ndarray) -> str:
    places, values = _known(table, key, places)
    if not len(values):
        return f"{key}: no values"
    if name == "change":
        first, last = (written(values[n]) + f" ({table.label(places[n])})" for n in (0, -1))
        return f"change in {key}: {written(values[-1] - values[0])}, from {first} to {last}"
    value = FUNCTIONS[name](values)
    line = f"{name} {key}: {written(value)}"
    if name in ("highest", "lowest"):
        at = places[values == value]
        return f"{line} ({_listed(map(table.label, at), len(at))})"
    return line


def above_zero(table: Table, key: str, places: np.ndarray) -> list[str]:
    """Counts the values above zero, as in "how many days had rain"."""
    _, values = _known(table, key, places)
    some, none = (values > 0).sum(), (values == 0).sum()
    return [f"with {key} above 0: {some}; with {key} equal to 0: {none}"] if none else []


def gaps(table: Table, key: str | None, found: Matches) -> list[str]:
    """Readings that the usual step leads one to expect, and that are absent or lack the field."""
    step = table.step
    present = table.times if key is None else table.times[~np.isnan(table.columns[key])]
    edges = [seconds(table.first) - step, seconds(table.last) + step]
    times = np.unique(np.concatenate([present[~np.isnan(present)], edges]))
    pieces = [(seconds(piece.start), seconds(piece.end)) for piece in found.span.pieces()]
    wide = np.diff(times) > 1.5 * step
    runs = []
    for (start, end), (before, after) in product(pieces, zip(times[:-1][wide], times[1:][wide], strict=True)):
        first = max(1, ceil((start - before) / step))
        last = min(round((after - before) / step) - 1, ceil((end - before) / step) - 1)
        if first <= last:
            runs.append((last - first + 1, before + first * step, before + last * step, before, after))

    def said(run: tuple[int, float, float, float, float]) -> str:
        count, first, last, before, after = run
        if step >= _UNEVEN or (after - before) % step:
            return f"between {table.stamp(before)} and {table.stamp(after)}"
        return table.stamp(first) if count == 1 else f"{table.stamp(first)} to {table.stamp(last)}"

    line = f"missing {key + ' ' if key else ''}readings: {sum(run[0] for run in runs)}"
    lines = [f"{line} ({_listed(map(said, runs), len(runs))})" if runs else line]
    if len(runs) > 1:
        longest = max(runs, key=lambda run: run[0])
        lines.append(f"gaps: {len(runs)}; the longest lacks {longest[0]} ({said(longest)})")
    return lines


def contrast(table: Table, name: str, key: str, first: Matches, second: Matches) -> list[str]:
    both = [_known(table, key, each.places)[1] for each in (first, second)]
    if name not in FUNCTIONS or not all(map(len, both)):
        return []
    what = key if len(both[0]) == len(both[1]) == 1 else f"{name} {key}"
    difference = round(FUNCTIONS[name](both[0]) - FUNCTIONS[name](both[1]), 9)
    if not difference:
        return [f"{what} is the same in both"]
    higher, lower = (first, second) if difference > 0 else (second, first)
    return [f"{what} is higher in {higher.span} than in {lower.span}, by {written(abs(difference))}"]


def _groups(table: Table, by: str, places: np.ndarray) -> dict[str, np.ndarray]:
    if table.fields.get(by) == "text":
        chosen = table.mask(places)
        held = {value: np.array(rows) for value, rows in table.values.get(by, {}).items()}
        return {value: rows[chosen[rows]] for value, rows in held.items() if chosen[rows].any()}
    # A column that is itself called `year` or `day` stands in for the records' times.
    places, values = _known(table, by, places) if by in table.fields else (places, table.times[places])
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    if table.fields.get(by) == "number":
        labels, starts = np.unique(values[order], return_index=True)
        named = list(map(written, labels))
    else:
        units = values[order].astype("int64").astype("datetime64[s]").astype(f"datetime64[{_UNITS[by]}]")
        labels, starts = np.unique(units, return_index=True)
        named = [str(label).replace("T", " ") + ":00" * (by == "hour") for label in labels]
    return dict(zip(named, np.split(places[order], starts[1:]), strict=False))


def grouped(table: Table, by: str, name: str, key: str | None, places: np.ndarray) -> list[str]:
    """A figure for each group, and the greatest and least. With no field, rows are counted."""
    found: dict[str, float] = {}
    for label, rows in _groups(table, by, places).items():
        if key is None:
            found[label] = len(rows)
        elif len(values := _known(table, key, rows)[1]):
            found[label] = round(FUNCTIONS[name](values), 9)
    if not found:
        return []
    what, lines = "count" if key is None else f"{name} {key}", []
    for word, value in (("greatest", max(found.values())), ("least", min(found.values()))):
        tied = [label for label in found if found[label] == value]
        lines.append(f"{by} with the {word} {what}: {_listed(iter(tied), len(tied))} ({written(value)})")
    if len(found) <= _MOST_GROUPS:
        lines.append(f"{what} by {by}: {'; '.join(f'{label}: {written(n)}' for label, n in found.items())}")
    return lines
