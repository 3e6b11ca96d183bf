"""Reads a text into typed terms, so that two spellings of one value give the same terms."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from benchmark_tasks.grading import dates, numerals
from benchmark_tasks.grading.units import CURRENCY_CODES, converted, unit_named

Kind = Literal["word", "number", "unit", "date", "bound", "symbol"]


@dataclass(frozen=True)
class Term:
    """A word, number, date or unit.

    `key` is the value, and `text` its spelling. `gap` is what stood between it and the term before.
    `detail` is what a writer may leave out but not change, such as the accents of a Latin word.
    """

    key: str
    kind: Kind
    text: str = ""
    gap: str = " "
    detail: str = ""

    @property
    def joined(self) -> bool:
        """Whether it goes on from the term before, as in `non-refundable`, `12B` and `bo@x.org`."""
        return self.gap in ("", "-", ".", "/", "_", "@", ":")


Terms = Sequence[Term]

# `\w` leaves out combining marks, which are the vowels of many scripts.
_BY_CATEGORY = [(char, unicodedata.category(char)) for char in map(chr, range(0x24, 0x12000))]
_MARKS = "".join(char for char, category in _BY_CATEGORY if category[0] == "M")
_CURRENCIES = "".join(char for char, category in _BY_CATEGORY if category == "Sc")
del _BY_CATEGORY

_RESPELT = str.maketrans(
    dict.fromkeys("−–—\u2010\u2011\u2012\ufe63", "-")
    | dict.fromkeys("’\u2018\u2032", "'")
    | dict.fromkeys("“”″", '"')
    | dict.fromkeys("™®©\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", "")
    | {
        "\u066b": ".",
        "\u066c": ",",
        "\u2044": "/",
        "º": "°",
        "≮": "≥",
        "≯": "≤",
        "≦": "≤",
        "≧": "≥",
        "⩽": "≤",
        "⩾": "≥",
    }
    | {fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅛⅜⅝⅞"}
)
_BOUNDS = {
    "≤": "<=|=<|≤|at most|up to|(?:no|not) (?:more|greater) than|(?:a )?maximum of|less than or equal to",
    "≥": ">=|≥|at least|(?:no|not) (?:less|fewer) than|(?:a )?minimum of|(?:greater|more) than or equal to",
    "≠": "!=|<>|≠",
    "<": "<|(?:less|fewer|lower|smaller) than|under|below|nearly|almost",
    ">": ">|(?:more|greater|higher|larger) than|over|above|exceeds?|in excess of",
}
_BOUNDS_AFTER = {
    "≥": r"\+(?![\w+])| (?:(?:or|and) (?:more|over|above|up|higher|greater|older)|at least)\b",
    "≤": r" (?:(?:or|and) (?:less|fewer|under|below|lower|younger)|at most)\b",
}
_CURRENCY = rf"(?:(?<!\w)[a-z]{{1,2}}\$|[{_CURRENCIES}]|\b(?:{'|'.join(CURRENCY_CODES)}|rs\.?)) ?"
_SIGN = r"(?<![\w%)+])(?:-|\+(?!-))|^- |\b(?:minus|negative) "
_AMOUNT = (
    rf"(?:(?P<bound>(?<![^\W\d_])(?:{'|'.join(_BOUNDS.values())})) ?)?"
    rf"(?P<sign>{_SIGN})?(?:(?P<currency>{_CURRENCY})(?P<late_sign>-)?)?"
    rf"(?:(?P<digits>{numerals.IN_DIGITS})(?:st\b|nd\b|rd\b|th\b)?"
    rf"(?P<power>{numerals.LARGE}|(?-i:k)\b| ?bn\b|(?(currency)(?:k|mn?|b)\b|(?!)))?"
    rf"|(?P<words>{numerals.IN_WORDS}))"
)
_LETTER = rf"(?:[^\W\d_]|[{_MARKS}])"
_TERM = re.compile(
    rf"(?P<date>{dates.DATE})|(?P<clock>{dates.CLOCK})|(?P<code>\d{{1,9}}(?:\.\d{{1,9}}){{2,}}|\d{{3}}0'?s\b)"
    rf"|{_AMOUNT}|(?P<word>° ?[cf]\b|per cent\b|{_LETTER}+(?:'{_LETTER}+)*)"
    r"|(?P<symbol>[<>!]=|[^\w\s])",
    re.I,
)
_AFTER = re.compile("|".join(f"({each})" for each in _BOUNDS_AFTER.values()), re.I)
_NEGATIVE = re.compile(
    rf"(?:^|(?<=\bis )|(?<=\bwas ))({_CURRENCY})?"
    rf"\( ?((?:{_CURRENCY})?(?!\d{{4}}\))\d[\d,.]*(?: ?[%{_CURRENCIES}])?) ?\)(?=\.?$)"
    rf"|(?<![\w.,-])()(\d[\d,.]{{0,20}}(?: degrees)?) below zero\b",
    re.I,
)
_BETWEEN = re.compile(r"\b(?:between|from) (\S{0,3}\d\S{0,20}) (?:and|to|until|through) (?=\S?\d)", re.I)
_YEARS = re.compile(r"(?<![\d/.-])(1[5-9]|20)(\d\d) ?[-/] ?(\d\d)(?![\d/-])")
_SUFFIX = re.compile(r"(?:(?<=\d)-(?! ?\S?\d)|(?<=[^\W\d])[-#]|(?<=\b[A-Z])\*)(?![\w*$-])")
_SAME = {"&": "and", "@": "at", "z": "utc", "versus": "vs", "cannot": "not"}
_TIMES = {"once": "1", "twice": "2"}
_ACCENT = re.compile(r"(?<=[a-z\u03b1-\u03c9])[\u0300-\u036f]+")


def _years(found: re.Match[str]) -> str:
    century, first, last = found.groups()
    return f"{century}{first} to {century}{last}" if last > first and int(last) > 12 else found[0]


def normalized(text: str) -> str:
    """One form for each character, and no bold. A raised digit stays apart from the number before it."""
    text = re.sub(r"\*\*(?![*\d])|(?<![\d*])\*\*(?=\d)", "", text)
    text = re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻])", "^", text.translate(_RESPELT))
    return re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", text).translate(_RESPELT)).strip()


def signed(text: str) -> str:
    """The text normalized, with a minus for an accountant's `($5.00)` and for `5 below zero`."""
    return _NEGATIVE.sub(lambda found: f"-{found[1] or ''}{found[2] or found[4]}", normalized(text))


def _word(text: str, gap: str) -> Term:
    folded = unicodedata.normalize("NFD", text.casefold())
    if folded.endswith("n't"):
        return Term("not", "word", text, gap)
    bare = _ACCENT.sub("", folded)
    return Term(_SAME.get(bare, bare).replace("'", ""), "word", text, gap, "" if bare == folded else folded)


def _unit(text: str, gap: str) -> Term | None:
    named = unit_named(re.sub("[ .]", "", text))
    if named is None and text.rstrip()[-1] in _CURRENCIES:
        named = text.strip().casefold(), ""
    return Term(named[0], "unit", text, gap, named[1]) if named else None


def _amount(found: re.Match[str], gap: str) -> Iterator[Term]:
    """The bound, the number and the currency, in that order however they were written."""
    if bound := found["bound"]:
        key = next(key for key, said in _BOUNDS.items() if re.fullmatch(said, bound, re.I))
        yield Term(key, "bound", bound, gap)
    digits = found["digits"]
    number = numerals.from_digits(digits) if digits else numerals.from_words(found["words"])
    if power := (found["power"] or "").strip(" -").casefold():
        number = number.scaleb((numerals.POWERS | numerals.SHORT_POWERS).get(power, 0))
    if found["late_sign"] or (found["sign"] or "+") != "+":
        number = number.copy_negate()
    padded = digits and re.fullmatch(r"0\d+", digits)
    key = "-" * number.is_signed() + digits if padded else numerals.plain(number)
    yield Term(key, "number", found[0], " " if bound else gap)
    if found["currency"]:
        yield _unit(found["currency"], " ") or _word(found["currency"], " ")


def _symbol(found: re.Match[str], gap: str, quotes: set[str]) -> Term | None:
    """Punctuation is no term, unless it is part of a value, as in `A-`, `C#` and `2.5"`."""
    text, before = found[0], found.string[found.start() - 1 : found.start()]
    if text in "'\"":
        if before.isdigit() and text not in quotes:
            return Term("ft" if text == "'" else "inch", "unit", text, gap)
        quotes.add(text)
    elif text == "&" or (text == "@" and not before.isalnum()):
        return _word(text, gap)
    elif text in "-*#":
        if _SUFFIX.match(found.string, found.start()) and text not in quotes:
            return Term(text, "symbol", text, gap)
        quotes.update({text} & {"*"})
    elif text in "%‰" or len(text) > 1 or (unicodedata.category(text)[0] == "S" and text not in "`|~≈"):
        return Term(text, "symbol", text, gap)
    return None


def _add_amount(found: re.Match[str], gap: str, terms: list[Term]) -> None:
    last = terms[-1] if terms else None
    counted = last and last.kind == "number" and gap in (" ", "-")
    if counted and found[0].casefold() in numerals.ORDINALS:  # `1 second`, `one third`
        terms.append(_unit(found[0], gap) or _word(found[0], gap))
        return
    if last and last.kind in ("number", "unit", "date") and gap.strip() in ("-", "/", ":"):
        terms.append(Term("to" if "-" in gap else gap.strip(), "symbol", gap, gap))
    terms += _amount(found, gap)


def _add_other(term: Term, terms: list[Term]) -> None:
    """A word is a unit only after a number."""
    last = terms[-1] if terms and term.gap in ("", " ", "-") else None
    unit = _unit(term.text, term.gap) if last and last.kind in ("number", "unit") else None
    if last and unit and last.kind == "unit" and last.key in (unit.key, "°"):  # `$5 USD`, `degrees Celsius`
        terms[-1] = unit
    elif term.key in _TIMES:
        terms += [Term(_TIMES[term.key], "number", term.text, term.gap), Term("times", "word", "times")]
    else:
        terms.append(unit or term)


def _add_date(found: re.Match[str], gap: str, terms: list[Term]) -> None:
    keys = dates.date_parts(found[0]) if found["date"] else [dates.clock(found[0])]
    if terms and dates.is_weekday(terms[-1].key):
        terms[-1] = replace(terms[-1], key=terms[-1].key[:3], kind="date")
    elif terms and terms[-1].kind in ("date", "number") and gap.strip() == "-":
        terms.append(Term("to", "symbol", gap, gap))
    elif found["clock"] and len(terms) > 1 and terms[-1].key == "at" and terms[-2].kind == "date":
        terms.pop()
    for at, key in enumerate(keys):
        terms.append(Term(key, "symbol" if key == "to" else "date", found[0], " " if at else gap or " "))


def _tidied(terms: list[Term]) -> Iterator[Term]:
    """`$5 to $10` is `5 to 10 dollars`."""
    for at, term in enumerate(terms):
        if term.kind != "unit" or [each.key for each in terms[at + 1 : at + 4 : 2]] != ["to", term.key]:
            yield term


@lru_cache(maxsize=512)
def terms_of(text: str) -> tuple[Term, ...]:
    text = signed(text)
    text = _YEARS.sub(_years, _BETWEEN.sub(r"\1 to ", text))
    terms, quotes, end = list[Term](), set[str](), 0
    for found in _TERM.finditer(text):
        if found.start() < end:
            continue
        symbol = _symbol(found, " " * (end < found.start()), quotes) if found["symbol"] else None
        if found["symbol"] and not symbol:
            continue
        gap, end = text[end : found.start()] if terms else " ", found.end()
        if found["date"] or found["clock"]:
            _add_date(found, gap, terms)
        elif found["digits"] or found["words"]:
            _add_amount(found, gap, terms)
        else:
            _add_other(symbol or _word(found[0], gap), terms)
        if terms[-1].kind in ("number", "unit") and (after := _AFTER.match(text, end)):
            start = max(len(terms) - 1 - (terms[-1].kind == "unit"), 0)
            terms.insert(start, Term("≥" if after[1] else "≤", "bound", after[0]))
            end = after.end()
    return tuple(_tidied(terms))


def number_of(term: Term) -> Decimal | None:
    """A term's number, if it is one. `007` is a code, and no number."""
    return Decimal(term.key) if term.kind == "number" and not re.match(r"-?0\d", term.key) else None


def in_unit(number: Term, unit: Term, into: Term) -> Decimal | None:
    """An amount in another unit, if it is exactly that."""
    if (amount := number_of(number)) is None or not unit.kind == into.kind == "unit":
        return None
    return converted(amount, *(each.detail if each.key == "pound" else each.key for each in (unit, into)))


def keys(terms: Terms) -> tuple[str, ...]:
    return tuple(term.key for term in terms)


def same_terms(one: Terms, other: Terms) -> bool:
    return keys(one) == keys(other) and all(
        a.detail == b.detail or not (a.detail and b.detail) for a, b in zip(one, other, strict=True)
    )
