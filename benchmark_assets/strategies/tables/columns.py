"""What sort of values a store's fields hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from benchmark_tasks.data.readers.tables.headings import YEAR
from benchmark_tasks.data.record import Record

Sort = Literal["number", "date", "text"]

_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?", re.ASCII)
_CODE = re.compile(r"0\d+|\d{16,}", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?", re.ASCII)
_YEAR = re.compile(r"[12]\d{3}", re.ASCII)
_NEARLY_ALL = 0.9
MOST_FIELDS = 500


def number_in(value: str) -> float | None:
    return float(value) if _NUMBER.fullmatch(value) else None


def is_year(label: str, value: str) -> bool:
    return bool(_YEAR.fullmatch(value) and YEAR.fullmatch(label))


def _sort(counts: Counter[str]) -> Sort:
    least = max(1, counts.total() * _NEARLY_ALL)
    if counts["number"] >= least and not counts["code"]:
        return "number"
    return "date" if counts["date"] >= least else "text"


def sorts(records: Iterable[Record]) -> dict[str, Sort]:
    """The sort of each field. A stray `n/a` does not make numbers text, but one `007` does."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for key in record.fields:
            value = record.ambiguous.get(key, "").partition(" or ")[0] or record.value(key)
            if _CODE.fullmatch(value):
                seen[key]["code"] += 1
            elif _NUMBER.fullmatch(value):
                seen[key]["number"] += 1
            elif value:
                seen[key]["date" if _DATE.fullmatch(value) else "text"] += 1
    kept = set(sorted(seen, key=lambda key: -seen[key].total())[:MOST_FIELDS])
    return {key: _sort(counts) for key, counts in seen.items() if key in kept}


def written(number: float) -> str:
    """Formats a number without the noise that binary fractions leave."""
    return (
        f"{number + 0.0:.15g}"
        if number == round(number, 4)
        else f"{number:.{6 if abs(number) < 1e3 else 12}g}"
    )
