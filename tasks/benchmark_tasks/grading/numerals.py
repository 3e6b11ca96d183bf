"""Numbers in digits and in English words."""

import re
from decimal import Decimal

POWERS = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
SHORT_POWERS = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9}
_ONES = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
_CARDINALS = {word: at for at, word in enumerate(_ONES.split())}
_CARDINALS |= {word: 10 * at for at, word in enumerate(_TENS.split(), 2)}
ORDINALS = _IRREGULAR | {
    re.sub("y$", "ie", word) + "th": worth
    for word, worth in _CARDINALS.items()
    if worth not in _IRREGULAR.values()
}
_WORTH = _CARDINALS | ORDINALS | {"a": 1}

LARGE = rf"[ -](?:{'|'.join(POWERS)})\b"
_SMALL = rf"(?:(?:{_TENS.replace(' ', '|')})[- ])?(?:{'|'.join(_CARDINALS | ORDINALS)})\b"
IN_WORDS = rf"\b(?:{_SMALL}|a(?={LARGE}))(?:{LARGE}(?:(?: and)? {_SMALL})?){{0,8}}"
IN_DIGITS = (
    r"(?:[1-9]\d{0,2}(?:\.\d{3}){1,9},\d+|[1-9]\d{0,2}(?: \d{3}){1,9},\d\d?(?!\d)"
    r"|(?:(?!0)\d{1,3}(?:(?:,\d\d){0,4}(?:,\d{3}){1,9}|(?:[ ']\d{3}){1,9})(?!\d))(?:\.\d+)?"
    r"|(?<!\d,)(?:\d{1,9},\d\d?|0,\d+)(?!\d|[,.]\d)|\d+(?:\.\d+)?|(?<![\w.])\.\d+)(?:e[-+]?\d{1,3}\b)?"
)


def from_digits(text: str) -> Decimal:
    """Reads a number in digits. A comma is the decimal mark only where it cannot be parting thousands."""
    if re.search(r"^0,|\.\d{3},|,\d\d?(?:[eE].*)?$", text):
        text = text.replace(".", "").replace(",", ".")
    return Decimal(re.sub("[, ']", "", text))


def from_words(phrase: str) -> Decimal:
    total = group = 0
    for word in re.split("[- ]", phrase.casefold()):
        if word == "hundred":
            group *= 100
        elif word in POWERS:
            total, group = total + group * 10 ** POWERS[word], 0
        else:
            group += _WORTH.get(word, 0)
    return Decimal(total + group)


def plain(number: Decimal) -> str:
    """One spelling for each value. `Decimal.normalize` would round a long number."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _places(number: Decimal) -> int:
    return len(plain(number).partition(".")[2])


def _is_unrounded(number: Decimal) -> bool:
    """A quotient as a program prints it, such as 36.923809523809524."""
    return _places(number) >= 6 and len(plain(number).replace(".", "").lstrip("-0")) >= 12


def same_number(one: Decimal, other: Decimal) -> bool:
    """Equal, or one is an unrounded quotient and the other is that to two or more places."""
    short, long = sorted((one, other), key=_places)
    if one == other or not _is_unrounded(long):
        return one == other
    apart = abs(long - short)
    if apart <= abs(long).scaleb(-12):
        return True
    rounded = apart <= Decimal(5).scaleb(-max(_places(short), 2) - 1)
    return rounded and _places(short) > 0 and apart <= abs(long) / 20
