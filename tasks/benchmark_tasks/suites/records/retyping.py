"""A name as a person might type it, such that it still points at the same thing.

Every change follows from the letters. A list of known abbreviations would test only who has the same list.

A clipped word that is itself a word, as `West` for `Westside`, can still fit a padded name.
"""

import re
from collections.abc import Callable
from random import Random

from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.words import mentioned, words

_WORD = re.compile(r"[\w'’]+|&")
_BRACKETED = re.compile(r"(.+?) ?\(([^()]+)\)")
_FIRST_SYLLABLE = re.compile(r"[^aeiou]*[aeiou]+[^aeiou]{1,2}", re.I)

Slip = Callable[[str, Random], str]


def _replaced(name: str, options: list[tuple[re.Match[str], str]], rng: Random) -> str:
    if not options:
        return name
    word, new = rng.choice(options)
    return name[: word.start()] + new + name[word.end() :]


def _mistyped(word: str, rng: Random) -> str:
    cut = rng.randrange(1, len(word) - 1)
    here, after = word[cut], word[cut + 1]
    slips = [after, after + here, here + here + after]
    slips += [rng.choice("aeiou") + after] if here in "aeiou" else []
    return word[:cut] + rng.choice(slips) + word[cut + 2 :]


def _typo(name: str, rng: Random) -> str:
    long = (word for word in _WORD.finditer(name) if len(word[0]) >= 5 and word[0].isalpha())
    return _replaced(name, [(word, _mistyped(word[0], rng)) for word in long], rng)


def _contracted(name: str, rng: Random) -> str:
    """A long word loses its vowels and doubled letters."""
    long = (word for word in _WORD.finditer(name) if len(word[0]) >= 6 and word[0].isalpha())
    short = ((word, word[0][0] + re.sub(r"(?i)[aeiou]|(.)(?=\1)", "", word[0][1:])) for word in long)
    options = [each for each in short if len(each[1]) >= 3]
    return _replaced(name, options, rng) if len(words(name)) > 1 else name


def _clipped(name: str, rng: Random) -> str:
    heads = ((word, _FIRST_SYLLABLE.match(word[0])) for word in _WORD.finditer(name) if len(word[0]) >= 8)
    options = [(word, head[0]) for word, head in heads if head and len(head[0]) >= 3]
    return _replaced(name, options, rng) if len(words(name)) > 1 else name


def _reordered(name: str, rng: Random) -> str:
    """Crossing streets change places, a note in brackets goes first, or the first word goes last."""
    if bracketed := _BRACKETED.fullmatch(name):
        return f"{bracketed[2]} {bracketed[1]}"
    if len(sides := re.split(r"( & | and |/)", name)) == 3 and " " not in sides[0]:
        return "".join(sides[::-1])
    first, *rest = name.split()
    plain = len(rest) >= 2 and all(len(part) >= 3 and part.isalpha() for part in (first, *rest))
    return f"{' '.join(rest)}, {first}" if plain else name


def _shortened(name: str, rng: Random) -> str:
    if bracketed := _BRACKETED.fullmatch(name):
        return bracketed[2] if re.fullmatch("[A-Z]{3,}", bracketed[2]) else bracketed[1]
    parts = name.split()
    return " ".join(parts[:-1]).removesuffix(" &").removesuffix(" and") if len(parts) >= 3 else name


def _covers(text: str, name: str) -> bool:
    return mentioned(name, text) == set(words(name))


def retyped(name: str, guard: Guard, exists: bool, rng: Random) -> str:
    """Mistypes a name. One or two slips, or none if every try could be taken for another real name."""
    slips: list[Slip] = [_typo, _contracted, _clipped, _reordered, *([_shortened] if exists else [])]
    for _ in range(10):
        typed = name
        for slip in dict.fromkeys(rng.sample(slips, rng.choice((1, 1, 2)))):
            typed = slip(typed, rng)
        if typed == name or not words(typed) or not _covers(name, typed):
            continue
        # A whole name wins over a longer one that holds it. A part of a name must fit no other.
        whole = exists and _covers(typed, name)
        if all(other == name or (whole and not _covers(typed, other)) for other in guard.fitting(typed)):
            return typed
    return name


def spelt_out(typed: str, rng: Random) -> str:
    """Habits that lose nothing: a sign before a number, no brackets."""
    if rng.random() < 0.5:
        typed = re.sub(r"(?<=[a-z] )(?=\d+$)", rng.choice(("#", "no. ")), typed)
    return " ".join(re.sub("[()]", " ", typed).split()) or typed
