"""When two spellings could be meant as one word. Padding uses this to keep questions unambiguous.

Strategies match words with their own code, so that none is fitted to the questions that measure it.
"""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import OSA

_JOINING = frozenset({"a", "an", "and", "at", "for", "in", "of", "on", "the", "to"})


@lru_cache(maxsize=65536)
def words(text: str) -> tuple[str, ...]:
    """The words that tell one name from another, without case, accents, punctuation or `the`."""
    plain = unicodedata.normalize("NFKD", re.sub(r"['’]", "", text.casefold()))
    found = re.findall(r"[^\W_]+", "".join(char for char in plain if not unicodedata.combining(char)))
    return tuple(word for word in found if word not in _JOINING) or tuple(found)


def nearly(one: str, other: str) -> bool:
    """Equal or a typo apart. Numbers must be equal."""
    long_enough = min(len(one), len(other)) >= 4 and (one + other).isalpha()
    return one == other or (long_enough and OSA.distance(one, other) <= 1)


def alike(one: str, other: str) -> bool:
    """Equal, a typo apart, or one an abbreviation of the other. Numbers must be equal."""
    short, long = sorted((one, other), key=len)
    if short == long or not (short.isalpha() and long.isalpha()):
        return short == long
    letters = iter(long)
    abbreviated = len(short) >= 2 and short[0] == long[0] and all(letter in letters for letter in short)
    return abbreviated or nearly(short, long)


def mentioned(name: str, text: str) -> frozenset[str]:
    """The words of a name that a text could be using."""
    return frozenset(word for word in words(name) if any(alike(word, typed) for typed in words(text)))


def spelt_in(name: str, text: str) -> frozenset[str]:
    """The words of a name that a text is surely using. `me` could be short for `Medical`, but hardly is."""
    return frozenset(word for word in words(name) if any(nearly(word, typed) for typed in words(text)))
