"""Whether two names are those of one model, however a provider orders, dates and packages them."""

import re
from dataclasses import dataclass
from functools import lru_cache

_FILE = re.compile(r"\.(gguf|bin|safetensors|llamafile)$|^(/|\.+/|[a-z]:\\)")
_VENDOR = re.compile(r"^([a-z]+\.)+(?=[a-z])")
_ROUTING = re.compile(
    r"[:@-]latest\b|:(free|nitro|floor|online|exacto|thinking|extended)\b|-v?\d:\d$|-v\d(?=@)|\.gguf$"
)
_NUMBER_FORMAT = re.compile(r"\b(i?q\d(_\w+)?|(mx|nv|b)?fp?(4|8|16|32)|int[48]|[48]bit|awq|gptq|gguf|mlx)\b")
_DATE = re.compile(r"[-@:](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d\d-\d\d|\d{4}|\d{6}|0\d\d)(?![\da-z.])")
_SIZE = re.compile(r"(?<![a-z\d.])(?:[ae]|\d+x)?\d+(?:\.\d+)?[bme](?![a-z\d])")
_TOKEN = re.compile(r"[a-z]{2,}|[a-z]?\d+(?:[a-z](?![a-z]))?|[a-z]")

# What hosts add to the name of open weights, which states a size. Elsewhere these words tell models apart.
_PACKAGING = frozenset({"instruct", "it", "chat", "turbo", "fast", "versatile", "instant", "maas"})
# Stages of a release and modes of use. Some providers' aliases add or drop them, and some mean another model.
_UNCLEAR = frozenset({"preview", "exp", "beta", "chat", "reasoner", "reasoning"})


@dataclass(frozen=True)
class _Name:
    """A model's name, in parts. `owners` are the words of the provider and the folder."""

    owners: frozenset[str]
    words: frozenset[str]
    version: tuple[str, ...]
    sizes: frozenset[str]
    dates: tuple[str, ...]


def _parsed(whole: str) -> _Name:
    *folders, name = re.split(r"[/\\]", whole.rstrip("/"))
    name = _NUMBER_FORMAT.sub("", _VENDOR.sub("", _ROUTING.sub("", name)))
    name = re.sub(r"(?<=\d)p(?=\d)", ".", name).replace("_", "-")  # Fireworks writes 3.1 as 3p1
    tokens = _TOKEN.findall(_SIZE.sub("", _DATE.sub("", name)))
    version = [token.removeprefix("v") for token in tokens if not token.isalpha()]
    return _Name(
        frozenset(re.findall(r"[a-z]+", " ".join(folders))),
        frozenset(filter(str.isalpha, tokens)),
        tuple(version[:-1] if version[-1:] == ["0"] else version),
        frozenset(_SIZE.findall(name)),
        tuple(_DATE.findall(name)),
    )


def _spellings(date: str) -> set[str]:
    """The ways to write a date: all its digits, the year and month, or the month and day."""
    digits = date.replace("-", "")
    if len(digits) == 8:
        return {digits, digits[2:], digits[2:6], digits[4:]}
    return {digits, digits[-2:] + digits[:2]} if "-" in date else {digits}


def _same_date(one: str, other: str) -> bool:
    return one.replace("-", "") in _spellings(other) or other.replace("-", "") in _spellings(one)


def _same(ours: _Name, theirs: _Name) -> bool | None:
    if ours.version and ours.version != theirs.version:
        return False
    if not (ours.sizes <= theirs.sizes or theirs.sizes <= ours.sizes):
        return False
    dates = [_same_date(one, other) for one in ours.dates for other in theirs.dates]
    if dates and not any(dates):
        return False
    apart = ours.words ^ theirs.words
    if ours.words & theirs.words:
        apart -= ours.owners | theirs.owners | (_PACKAGING if ours.sizes or theirs.sizes else frozenset())
    if not ours.version and theirs.version:  # a name with no version stands for the newest
        apart -= _UNCLEAR
        if apart and len(family := ours.words - _UNCLEAR) == 1 and family <= theirs.words:
            return None
    if not apart:
        return True if theirs.sizes or not ours.sizes else None
    return None if len(apart) == 1 and apart <= _UNCLEAR else False


@lru_cache(256)
def same_model(asked: str, served: str) -> bool | None:
    """Whether two names are one model's. None if they cannot tell, as for a file served under any name."""
    asked, served = asked.casefold(), served.casefold()
    ours, theirs = _parsed(asked), _parsed(served)
    if ":" not in asked.removesuffix(":latest") and ours == _parsed(served.partition(":")[0]):
        return True  # no tag was asked for
    same = _same(ours, theirs)
    if same or not _FILE.search(served):
        return same
    if ours.sizes and theirs.sizes and not ours.sizes & theirs.sizes:
        return False
    return (ours.words <= theirs.words and ours.version in ((), theirs.version)) or None
