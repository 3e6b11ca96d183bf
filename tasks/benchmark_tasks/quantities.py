"""The numbers that a piece of English states."""

import re
import unicodedata
from decimal import Decimal

_NOT_A_QUANTITY = re.compile(
    r"\b\d{4}-\d\d-\d\d\b|\b\w+:\w+|\b(?:(?:more|less|fewer) than|at (?:least|most)|over|under) [\w.,]+"
)
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d{1,9}),(\d\d?)(?![\d,]|\.\d)")
_NUMBER = re.compile(
    r"(?<![\w.^])(-|minus |negative )?[$€£]?((?:\d{1,3}(?:[, ]\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
    r"(e[-+]?\d{1,3}\b)?(k\b| (?:hundred|thousand|million|billion)\b)?"
)
_POWERS = {"hundred": 2, "k": 3, "thousand": 3, "million": 6, "billion": 9}
_UNITS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORTH = {word: at for at, word in enumerate(_UNITS.split())} | {
    word: 10 * at for at, word in enumerate(_TENS.split(), 2)
}
_SMALL = rf"(?:(?:{_TENS.replace(' ', '|')})[- ])?(?:{'|'.join(_WORTH)})\b"
_LARGE = r" (?:hundred|thousand|million|billion)\b"
_IN_WORDS = re.compile(rf"\b(minus |negative )?({_SMALL}(?:{_LARGE}(?:(?: and)? {_SMALL})?){{0,8}})")


def _worth(phrase: str) -> int:
    total = group = 0
    for word in re.split("[- ]", phrase):
        if word == "hundred":
            group *= 100
        elif word in _POWERS:
            total, group = total + group * 10 ** _POWERS[word], 0
        else:
            group += _WORTH.get(word, 0)
    return total + group


def quantities(text: str) -> set[Decimal]:
    """Numbers in words count only where there are none in digits. Dates, IDs and bounds never count."""
    text = _NOT_A_QUANTITY.sub("", unicodedata.normalize("NFKC", re.sub("[−–]", "-", text)).casefold())
    found = set()
    for minus, digits, exponent, power in _NUMBER.findall(_DECIMAL_COMMA.sub(r"\1.\2", text)):
        number = Decimal(("-" if minus else "") + re.sub("[, ]", "", digits) + exponent)
        found.add(number * 10 ** _POWERS[power.strip()] if power and len(digits) < 30 else number)
    return found or {
        Decimal(_worth(phrase) * (-1 if minus else 1)) for minus, phrase in _IN_WORDS.findall(text)
    }
