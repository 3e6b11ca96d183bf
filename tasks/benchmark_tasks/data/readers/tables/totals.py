"""Tells a table's totals from its rows. Among the rows a label is not enough, since a firm may be called
Total, so the figures must also add up."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isclose

from benchmark_tasks.data.readers.tables.header import Row, sort_of
from benchmark_tasks.data.values import MISSING, number_readings, without_unit

_ALONE = re.compile(r"((grand |sub-?)?totals?|sum)( \(.*\))?:?", re.IGNORECASE)
_WORD = re.compile(r"\b((grand |sub[- ]?)?totals?|sum)\b", re.IGNORECASE)
_HABITS = ("point", "comma")
LONGEST_LABEL = 60
ROUNDING = 0.002
# Sums may take this many passes over the table. Each level of nested totals needs one or two.
PASSES = 20


def looks_like_total(row: Row) -> bool:
    first, *rest = row.filled
    if not _ALONE.fullmatch(first):
        return False
    sorts = [sort_of(cell) for cell in rest if cell != first and cell.casefold() not in MISSING]
    return sorts.count("text") * 2 < len(sorts)


@lru_cache(4096)
def _figure(cell: str) -> Mapping[str, float]:
    return {habit: float(number) for habit, number in number_readings(without_unit(cell)[0]).items()}


@dataclass(frozen=True)
class _Claim:
    """A row's claim to be a total. `group` is what else its label says, as `east` in `East Total`."""

    column: int
    label: str
    group: str
    figures: Mapping[int, Mapping[str, float]]


def _claim(rows: Sequence[Row], at: int) -> _Claim | None:
    row = rows[at]
    if not _WORD.search("\t".join(row.cells)):
        return None
    column, label = next((place, cell) for place, cell in enumerate(row.cells) if _WORD.search(cell))
    beside = [rows[other] for other in (at - 1, at + 1) if 0 <= other < len(rows)]
    # A rank or an ID before the label is the row's own, where a group's name is also its neighbour's.
    own = any(
        cell and all(cell != other.cell(place) for other in beside)
        for place, cell in enumerate(row.cells[:column])
    )
    after = enumerate(map(_figure, row.cells[column + 1 :]), column + 1)
    figures = {place: figure for place, figure in after if any(figure.values())}
    if own or not figures or len(label) > LONGEST_LABEL:
        return None
    return _Claim(column, label.casefold(), _WORD.sub("", label).strip(" :-–()").casefold(), figures)


class _Sums:
    """Checks each claim against the rows from it up, or down, to another claim or the table's end."""

    def __init__(self, rows: Sequence[Row], claims: Mapping[int, _Claim]) -> None:
        self._rows, self._claims, self._steps = rows, claims, PASSES * len(rows)

    def hold(self, at: int) -> bool:
        return self._hold(at, range(at - 1, -2, -1)) or self._hold(at, range(at + 1, len(self._rows) + 1))

    def _hold(self, at: int, way: range) -> bool:
        claim, summed, named = self._claims[at], 0, False
        sums = {(place, habit): 0.0 for place, figure in claim.figures.items() for habit in figure}
        for other in way:
            self._steps -= 1
            if self._steps < 0:
                break
            if other not in self._claims and 0 <= other < len(self._rows):
                row, summed = self._rows[other], summed + 1
                named = named or not claim.group or claim.group in map(str.casefold, row.filled)
                for place, habit in sums:
                    sums[place, habit] += _figure(row.cell(place)).get(habit, 0)
                continue
            # Rates and averages do not add up. A label such as `Total Recall` needs more to go on.
            share = max(self._agreeing(claim, sums, habit) for habit in _HABITS) / len(claim.figures)
            if (named and share >= 0.5) or (summed > 1 and share > 0.5):
                return True
            if all(abs(value) > abs(claim.figures[place][habit]) for (place, habit), value in sums.items()):
                break
        return False

    @staticmethod
    def _agreeing(claim: _Claim, sums: Mapping[tuple[int, str], float], habit: str) -> int:
        return sum(
            isclose(sums[place, habit], figure[habit], rel_tol=ROUNDING)
            for place, figure in claim.figures.items()
            if habit in figure
        )


def subtotals(rows: Sequence[Row]) -> list[Row]:
    """The rows that are labelled as totals, and sum the rows above or below them.

    Rows of one label go or stay together: beside `Men` and `Women`, `Total` may be a count here and a rate
    there, and a query for it must not find only some.
    """
    claims = {at: claim for at in range(len(rows)) if (claim := _claim(rows, at))}
    alike = defaultdict(list)
    for at, claim in claims.items():
        alike[claim.column, claim.label].append(at)
    sums = _Sums(rows, claims)
    found = (at for places in alike.values() if all(map(sums.hold, places)) for at in places)
    return [rows[at] for at in sorted(found)]
