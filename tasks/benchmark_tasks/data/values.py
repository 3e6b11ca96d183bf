"""Numbers, truth values and gaps as people write them. A cell's readings are keyed by decimal mark."""

import re
from decimal import Context, Decimal

TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}

MISSING = frozenset(
    ("", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "nan", "nat",
     "<na>", "null", "none", "\\n")
)  # fmt: skip
# A spreadsheet keeps 15 digits, so more would differ between a table's formats.
_FRACTIONS = Context(prec=15)

_AS_ASCII = {ord("−"): "-"} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF0B, 0xFF1A)}

_NUMBERS = {
    habit: re.compile(
        rf"(?P<whole>0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<mark>[{marks} '’])(?:[0-9]{{2}},)*[0-9]{{3}}"
        rf"(?:(?P=mark)[0-9]{{3}})*|(?=[{point}][0-9]))(?:[{point}](?P<part>[0-9]+))?"
        r"(?P<power>[eE][-+][0-9]{1,2})?"
    )
    for habit, point, marks in (("point", ".", ","), ("comma", ",", "."))
}

_CURRENCY = r"[A-Z]{0,2}[$£¥€₹₩₽₺₪₫₱₦฿]"
_LEADING = re.compile(rf"([-+−(]?)({_CURRENCY}) ?(.+)")
_TRAILING = re.compile(rf"(.+?) ?(%|{_CURRENCY})(\)?)")

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_POINT_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?")
_COMMA_DECIMAL = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?")


def parse_number(text: str) -> Decimal:
    """The one number that an answer spells. Unlike a cell it is never a code, and keeps its last zeros."""
    written = " ".join(text.replace("−", "-").split())
    if _PLAIN.fullmatch(written):
        return Decimal(written)
    readings = set()
    if _POINT_DECIMAL.fullmatch(written):
        readings.add(Decimal(re.sub(r"[, ']", "", written)))
    if _COMMA_DECIMAL.fullmatch(written):
        readings.add(Decimal(re.sub(r"[. ']", "", written).replace(",", ".")))
    if len(readings) != 1:
        problem = f"could be {' or '.join(map(str, sorted(readings)))}" if readings else "is not a number"
        raise ValueError(f"{text!r} {problem}. Write it with digits and a decimal point only")
    return readings.pop()


def number_readings(cell: str) -> dict[str, str]:
    """A cell as a plain decimal, by each mark that gives one. `007`, `+15550100` and `12E3` are codes."""
    text = cell.translate(_AS_ASCII)
    # Accounting programs write `3.00-`. A bare `3-` is as often a grade or an open range.
    if text.endswith("-") and not text[:-1].isdigit():
        text = "-" + text[:-1]
    negative = text.startswith("-") or (text.startswith("(") and text.endswith(")"))
    if negative:
        text = text[1:-1] if text.startswith("(") else text[1:]
    elif text.startswith("+") and (len(text) < 7 or not text[1:].replace(" ", "").isdigit()):
        text = text[1:]
    readings = {}
    for habit, pattern in _NUMBERS.items():
        if len(text) < 60 and (found := pattern.fullmatch(text)):
            whole = re.sub(r"\D", "", found["whole"])
            number = Decimal(f"{whole or 0}.{found['part'] or 0}{found['power'] or ''}")
            plain = f"{number:.0f}" if number == int(number) else f"{number.normalize(_FRACTIONS):f}"
            readings[habit] = "-" + plain if negative and number else plain
    return readings


def without_unit(cell: str) -> tuple[str, str]:
    """A cell without its currency or per cent sign, and that sign."""
    found = len(cell) < 60 and (_LEADING.fullmatch(cell) or _TRAILING.fullmatch(cell))
    return (found[1] + found[3], found[2]) if found else (cell, "")
