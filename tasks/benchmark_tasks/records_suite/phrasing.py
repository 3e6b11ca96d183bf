"""Puts a generated question into words: once verbatim, and once as a person might type it."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from random import Random

from benchmark_tasks.records_suite.words import mentioned, words
from benchmark_tasks.task import Ask, Shape

VERBATIM: dict[Shape, tuple[str, ...]] = {
    "id": ("What is the ID of the {kind} {a}?", 'Which {kind} is named "{a}"?'),
    "id_now": ("What is the ID of the current record for the {kind} {a}?",),
    "id_on": ("What is the ID of the record that described the {kind} {a} on {first}?",),
    "id_pair": ("What are the IDs of the {kind} {a} and the {kind} {b}?",),
    "refs": ("Which {label} are listed for the {kind} {a}?",),
    "refs_now": ("Which {label} are listed for the {kind} {a} now?",),
    "refs_on": ("Which {label} were listed for the {kind} {a} on {first}?",),
    "shared": ("Which {label} are listed for both the {kind} {a} and the {kind} {b}?",),
    "added": ("Which {label} were added to the {kind} {a} between {first} and {last}?",),
    "follow": ("Which {onward} are listed for the {label} of the {kind} {a}?",),
}

CASUAL: dict[Shape, tuple[str, ...]] = {
    "id": ("whats the {kind} id for {a}", "{a} {kind} id", "I need the ID of the {a} {kind}, please."),
    "id_now": ("latest id for the {a} {kind}?", "What ID does {kind} {a} have these days?"),
    "id_on": ("what id did the {a} {kind} have back on {first}", "{kind} {a}: ID as of {first}?"),
    "id_pair": ("ids for {kind} {a} and {b} please", "Give me the {kind} IDs of {a}, and also {b}."),
    "refs": ("what {label} does {a} have", "{label} for {a}?", "Show me the {label} at {a}."),
    "refs_now": ("{label} for {a} right now", "What {label} does {a} currently have?"),
    "refs_on": ("what {label} did {a} have on {first}", "As of {first}, which were the {label} of {a}?"),
    "shared": ("what {label} do {a} and {b} have in common", "{label} shared by {a} and {b}?"),
    "added": ("what {label} did {a} gain from {first} to {last}", "New {label} at {a}, {first} vs {last}?"),
    "follow": (
        "all {onward} on the {label} that {a} has",
        "Take the {label} of {a}: what {onward} do they have?",
    ),
}

_PAIRS = (
    "street st, avenue ave, road rd, building bldg, apartments apts, center ctr, center centre, "
    "theater theatre, station stn, northbound nb, southbound sb, eastbound eb, westbound wb, "
    "express exp, limited ltd, university univ, medical med, mount mt, square sq, and &"
)
_SPELLINGS = [
    (one, other) for pair in _PAIRS.split(", ") for one, other in (pair.split(), pair.split()[::-1])
]


def _fill(frame: str, ask: Ask, names: Sequence[str], dates: Sequence[str]) -> str:
    first, last = (dates[0], dates[-1]) if dates else ("", "")
    return frame.format(
        kind=ask.kind, label=ask.label, onward=ask.onward, a=names[0], b=names[-1], first=first, last=last
    )


def verbatim(ask: Ask, rng: Random) -> str:
    return _fill(rng.choice(VERBATIM[ask.shape]), ask, ask.names, ask.dates)


def _typo(parts: list[str], rng: Random) -> list[str]:
    long = [at for at, part in enumerate(parts) if len(part) >= 5 and part.isalpha()]
    if not long:
        return parts
    word = parts[at := rng.choice(long)]
    cut = rng.randrange(1, len(word) - 1)
    head, here, after, tail = word[:cut], word[cut], word[cut + 1], word[cut + 2 :]
    slip = rng.choice((after, after + here, here + here + after, rng.choice("aeinrst") + after))
    return [*parts[:at], head + slip + tail, *parts[at + 1 :]]


def _respelt(parts: list[str], rng: Random) -> list[str]:
    options = [
        (at, new) for at, part in enumerate(parts) for old, new in _SPELLINGS if part.casefold() == old
    ]
    options = options or [
        (at, part[:4]) for at, part in enumerate(parts) if len(part) >= 7 and len(parts) > 1
    ]
    if not options:
        return parts
    at, new = rng.choice(options)
    return [*parts[:at], new, *parts[at + 1 :]]


def _reordered(parts: list[str], rng: Random) -> list[str]:
    cut = rng.randrange(len(parts) - 1) + 1 if len(parts) > 1 else 0
    return parts[cut:] + parts[:cut]


def _shortened(parts: list[str], rng: Random) -> list[str]:
    return parts[:-1] if len(parts) >= 3 else parts


def _could_mean(typed: str, name: str) -> bool:
    return mentioned(typed, name) == set(words(typed))


def _retyped(name: str, others: Sequence[str], exists: bool, rng: Random) -> str:
    """One or two slips, such that the name still cannot be taken for any other real one."""
    slips: list[Callable[[list[str], Random], list[str]]] = [_typo, _respelt, _reordered]
    slips += [_shortened] if exists else []
    plain = re.findall(r"[\w'’&]+", name) or [name]
    for _ in range(10):
        parts = plain
        for slip in rng.sample(slips, rng.choice((1, 1, 2))):
            parts = slip(parts, rng)
        typed = " ".join(parts)
        whole = _could_mean(name, typed)
        rivals = (other for other in others if other != name and _could_mean(typed, other))
        if parts != plain and not any(not whole or _could_mean(other, typed) for other in rivals):
            return typed
    return " ".join(plain)


def _spoken(day: str, rng: Random) -> str:
    when = date.fromisoformat(day)
    return rng.choice((day, f"{when:%B} {when.day}, {when.year}", f"{when.day} {when:%b} {when.year}"))


def reworded(ask: Ask, real_names: Sequence[str], rng: Random) -> str:
    names = [_retyped(name, real_names, name in real_names, rng) for name in ask.names]
    question = _fill(rng.choice(CASUAL[ask.shape]), ask, names, [_spoken(day, rng) for day in ask.dates])
    return question.lower() if rng.random() < 0.5 else question
