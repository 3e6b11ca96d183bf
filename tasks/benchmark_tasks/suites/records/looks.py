"""How a column spells its numbers or dates, so that a padded cell looks like a real one."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import islice, product

# Spells a plain decimal or an ISO date.
Look = Callable[[str], str]

CELLS_TRIED = 30

_AMOUNT = re.compile(r"[-−]?(\D*?)[-−]?\d(?:[\d.,' ]*\d)?(\D*)")
_DAY = re.compile(r"[^\W_]+(\W+)[^\W_]+(\W+)[^\W_]+")
_MARKS = (("", "."), (",", "."), (".", ","), ("", ","), (" ", ","), (" ", "."), ("'", "."))


def _amount(before: str, after: str, marks: tuple[str, str], places: int | None, value: str) -> str:
    size = Decimal(value.removeprefix("-"))
    digits = f"{size:,f}" if places is None else f"{size:,.{max(places, len(value.partition('.')[2]))}f}"
    spelt = digits.translate({ord(","): marks[0], ord("."): marks[1]})
    return "-" * value.startswith("-") + before + spelt + after


def amount_looks(shown: str) -> Iterator[Look]:
    """The ways to spell an amount. With the cell's own unit or currency sign."""
    if found := _AMOUNT.fullmatch(shown):
        for marks, places in product(_MARKS, (None, 2, 1, 3)):
            yield partial(_amount, found[1], found[2], marks, places)


def _day(form: str, value: str) -> str:
    return form.format(date.fromisoformat(value[:10]))


def date_looks(shown: str) -> Iterator[Look]:
    yield lambda value: value.replace("T", " ")
    if found := _DAY.fullmatch(shown):
        first, second = (re.sub("[{}]", "", mark) for mark in found.groups())
        months = ("{0:%m}", "{0.month}", "{0:%B}", "{0:%b}")
        for day, month, year in product(("{0:%d}", "{0.day}"), months, ("{0:%Y}", "{0:%y}")):
            for parts in ((day, month, year), (month, day, year), (year, month, day)):
                yield partial(_day, parts[0] + first + parts[1] + second + parts[2])


def look_of(shown: Mapping[str, str], looks: Callable[[str], Iterator[Look]]) -> Look | None:
    """The look that gives most of a column's cells from their values, if one gives half of them."""
    cells = list(islice(shown.items(), 0, None, max(1, len(shown) // CELLS_TRIED)))
    if all(value == cell for value, cell in cells):
        return str

    def fits(look: Look) -> int:
        return sum(look(value) == cell for value, cell in cells)

    best = max([str, *(look for _, cell in cells[:3] for look in looks(cell))], key=fits)
    return best if 2 * fits(best) >= len(cells) else None
