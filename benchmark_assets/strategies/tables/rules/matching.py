"""Which readings of a series a question's filters leave."""

from dataclasses import dataclass

import numpy as np

from benchmark_assets.strategies.tables.columns import written
from benchmark_assets.strategies.tables.rules.asked import Intent
from benchmark_assets.strategies.tables.rules.table import Table, seconds
from benchmark_assets.strategies.tables.rules.times import Span
from benchmark_assets.strategies.tables.wording import SIGNS

SAID = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "=": "equal to", "!=": "other than"}
_SIGNS = SIGNS | {"!=": lambda values, number: (values < number) | (values > number)}


@dataclass(frozen=True)
class Matches:
    """The rows found. `filters` names all that was applied, so that a count is never taken for another.

    There is a `doubt`, and no match, where a filter needs a cell that has two readings.
    """

    span: Span
    places: np.ndarray
    filters: tuple[str, ...]
    doubt: str = ""


def _holding(table: Table, label: str, values: list[str]) -> np.ndarray:
    return table.mask(place for value in values for place in table.values[label][value])


def within(times: np.ndarray, span: Span) -> np.ndarray:
    inside = np.zeros(len(times), bool)
    for piece in span.pieces():
        inside |= (times >= seconds(piece.start)) & (times < seconds(piece.end))
    return inside


def matches(asked: Intent, table: Table, span: Span) -> Matches:
    chosen, filters = within(table.times, span), []
    for wanted, negation in ((asked.values, ""), (asked.unwanted, "not ")):
        for label, phrases in wanted.items():
            rows = _holding(table, label, phrases)
            chosen &= ~rows if negation else rows
            filters.append(f"{label} {negation}{' or '.join(dict.fromkeys(phrases))}")
    doubts = (table.doubt(each.field, np.flatnonzero(chosen)) for each in asked.comparisons)
    if doubt := next(filter(None, doubts), ""):
        return Matches(span, np.flatnonzero(()), tuple(filters), doubt)
    for each in asked.comparisons:
        chosen &= _SIGNS[each.sign](table.columns[each.field], each.number)
        filters.append(f"{each.field} {SAID[each.sign]} {written(each.number)}")
    return Matches(span, np.flatnonzero(chosen), tuple(filters))
