"""How a question words a table's cells, headings and comparisons. `lookup` and `rules` read them alike."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from benchmark_assets.strategies.text.english import GRAMMAR, NUMBERS, word_set
from benchmark_assets.strategies.text.words import UNSPACED, folded, split_camel_case, stem

# A number keeps its sign, its groups and its fraction. "3-1" is two numbers, and "t8" a word.
TOKEN = re.compile(
    r"(?:(?<![\w)%])[-+])?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(?![^\W_])"
    rf"|{UNSPACED.pattern}|[^\W_{UNSPACED.pattern[1:-1]}]+|[<>]=?|[≤≥#%]"
)
_NUMBER = re.compile(r"[-+]?\d{0,15}\.?\d{1,15}", re.ASCII)
_MARKS = str.maketrans("−–—’", "---'")
_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
_SHORT = {"#": "number", "no": "number", "num": "number", "%": "percent", "percentage": "percent"}
_SHORT |= {"avg": "average", "pts": "points", "pos": "position", "qty": "quantity"}
_SHORT |= {"won": "win", "lost": "loss", "drawn": "draw", "people": "person"}
_SHORT |= {"1st": "first", "2nd": "second", "3rd": "third"}

SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
}
MORE = word_set("more greater higher larger bigger longer taller heavier older later")
LESS = word_set("less fewer lower smaller shorter lighter younger cheaper earlier")
BEYOND = dict.fromkeys(("over", "above", "after", "exceeding", "exceeds", "exceed", ">"), ">")
BEYOND |= dict.fromkeys(("under", "below", "before", "<"), "<")
BEYOND |= {">=": ">=", "≥": ">=", "since": ">=", "<=": "<=", "≤": "<="}


def levelled(text: str) -> str:
    """Lower case, without accents, possessives or typographic dashes."""
    return _POSSESSIVE.sub("", folded(text).translate(_MARKS)).replace("&", " and ")


def spelt(token: str) -> str:
    """One spelling for each number: `1,250.0` is `1250`."""
    if token[-1].isdigit() and not token.isalnum():
        token = token.replace(",", "")
        if "." in token:
            token = re.sub(r"^([-+]?)\.", r"\g<1>0.", token).rstrip("0").removesuffix(".")
    return token


def tokens(text: str) -> list[str]:
    return [spelt(token) for token in TOKEN.findall(levelled(text))]


def number_of(token: str) -> float | None:
    return float(token) if _NUMBER.fullmatch(token) else NUMBERS.get(token)


def root(word: str) -> str:
    """What a word of a heading and a word of a question are compared by."""
    return stem(_SHORT.get(word, word))


@lru_cache(4096)
def heading_roots(label: str) -> tuple[str, ...]:
    said = tokens(split_camel_case(label))
    return tuple(map(root, said[:-1] if said[1:] and said[-1] == "s" else said))


def heading_spans(said: Sequence[str], label: str) -> Iterable[tuple[int, int]]:
    """Where the words give a whole heading, however either is spaced: "job level" is `joblevel`."""
    roots = heading_roots(label)
    joined = "".join(tokens(label))
    for first, word in enumerate(said):
        if roots and root(word) == roots[0] and tuple(map(root, said[first : first + len(roots)])) == roots:
            yield first, first + len(roots)
        elif joined.startswith(word[:4]):
            for end in range(first + 1, min(first + 6, len(said)) + 1):
                if stem("".join(said[first:end])) == stem(joined):
                    yield first, end
                    break


def spoken_of(said: Sequence[str], label: str) -> list[int]:
    """The places of the words that give a heading or a part of it."""
    roots = set(heading_roots(label))
    whole = {at for first, end in heading_spans(said, label) for at in range(first, end)}
    return sorted(
        whole or {at for at, word in enumerate(said) if word not in GRAMMAR and root(word) in roots}
    )


def sign_before(said: Sequence[str], at: int) -> str | None:
    """The comparison that leads up to the number at that place, if any."""
    lead = list(said[max(0, at - 5) : at])
    if lead[-1:] == ["than"]:
        return next((">" if word in MORE else "<" for word in reversed(lead) if word in MORE | LESS), None)
    if lead[-2:] in (["at", "least"], ["at", "most"]):
        return ">=" if lead[-1] == "least" else "<="
    return next((BEYOND[word] for word in lead[-2:] if word in BEYOND), None)
