"""Reads the words of a cell or a question, and the number or date that a cell holds."""

import re

from benchmark_assets.strategies.text.words import plain, singular, split_camel_case
from benchmark_tasks.data.dates import MONTH_NUMBERS, moment_readings

_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
TOKEN = re.compile(rf"{_AMOUNT}(?![^\W_])|(?<=\w)'s\b|[^\W_]+|[#%&]")
NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)

_SIGNS = {"#": "number", "%": "percent", "&": "and"}
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")
_CODE = re.compile(r"0\d{2,}|\d{16,}|\d\d?([-/.])\d\d?\1\d{2,4}")
_DURATION = re.compile(r"\+?(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:\.\d+)?)(?![\d:]| ?[ap]\.?m)", re.IGNORECASE)
_LEADING = re.compile(rf"(?:[A-Z]{{0,2}}[$£€¥] ?|[~#=+T])?([-−–]?)({_AMOUNT}|\.\d+)(?: ([mb])illion)?")
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTH_NUMBERS)})\b", re.IGNORECASE)
_MONTH_AND_YEAR = re.compile(r"([a-z]+)\.?,? (\d{4})", re.IGNORECASE)
_SCALES = {None: 1, "m": 10**6, "b": 10**9}


def key(token: str) -> str:
    """A token as it is compared: in lower case and the singular, and a number in its shortest form."""
    if not token[0].isdigit():
        return _SIGNS.get(token) or singular(token.lower())
    token = _ORDINAL.sub("", token.lower().replace(",", ""))
    return token.rstrip("0").rstrip(".") if "." in token else token


def keys(text: str) -> list[str]:
    return [key(token) for token in TOKEN.findall(plain(text)) if token.lower() != "'s"]


def heading_keys(heading: str) -> list[str]:
    return keys(split_camel_case(heading))


def day_in(cell: str) -> str | None:
    """The ISO date of a cell that has one reading. A month is read as its first day."""
    if ISO_DAY.match(cell):
        return cell
    if (found := _MONTH_AND_YEAR.fullmatch(cell)) and (month := MONTH_NUMBERS.get(found[1].lower())):
        return f"{found[2]}-{month:02}-01"
    days = {moment.date() for moment in moment_readings(cell).values()} if 6 <= len(cell) <= 40 else set()
    return days.pop().isoformat() if len(days) == 1 else None


def amount_in(cell: str) -> float | None:
    """The number that a cell starts with, as in `244 km`, `$1.5 million` and `7th`. `1:30` is 90."""
    if NUMBER.fullmatch(cell):
        return float(cell)
    if _CODE.fullmatch(cell) or _MONTH.search(cell):
        return None
    if found := _DURATION.match(cell):
        return int(found[1] or 0) * 3600 + int(found[2]) * 60 + float(found[3])
    if found := _LEADING.match(cell):
        return float(found[2].replace(",", "")) * _SCALES[found[3]] * (-1 if found[1] else 1)
    return None
