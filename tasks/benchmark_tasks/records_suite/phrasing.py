"""Puts a generated question into words: once verbatim, and once as a person might type it."""

from collections.abc import Sequence
from datetime import date
from random import Random

from benchmark_tasks.records_suite.retyping import spelt_out
from benchmark_tasks.records_suite.words import words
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
    "id": (
        "can you look up the {kind} id of {a}",
        "{kind} ID, {a}?",
        "Someone told me about {a}. What's its {kind} ID?",
        "Looking for the {a} {kind}, thanks",
    ),
    "id_now": ("latest id for the {a} {kind}?", "What ID does {kind} {a} have these days?"),
    "id_on": ("what id did the {a} {kind} have back on {first}", "{kind} {a}: ID as of {first}?"),
    "id_pair": ("ids for {kind} {a} and {b} please", "Two {kind} IDs needed: {a}, and also {b}."),
    "refs": (
        "what {label} does {a} have",
        "{label} for {a}?",
        "Show me the {label} at {a}.",
        "What are {a}'s {label}?",
    ),
    "refs_now": ("{label} for {a} right now", "What {label} does {a} currently have?"),
    "refs_on": ("what {label} did {a} have on {first}", "As of {first}, which were the {label} of {a}?"),
    "shared": ("what {label} do {a} and {b} have in common", "{label} shared by {a} and {b}?"),
    "added": ("what {label} did {a} gain from {first} to {last}", "New {label} at {a}, {first} vs {last}?"),
    "follow": (
        "all {onward} on the {label} that {a} has",
        "Take the {label} of {a}: what {onward} do they have?",
    ),
}

FRAME_WORDS = frozenset(
    word for frames in (*VERBATIM.values(), *CASUAL.values()) for frame in frames for word in words(frame)
)


def _fill(frame: str, ask: Ask, names: Sequence[str], dates: Sequence[str]) -> str:
    first, last = (dates[0], dates[-1]) if dates else ("", "")
    return frame.format(
        kind=ask.kind, label=ask.label, onward=ask.onward, a=names[0], b=names[-1], first=first, last=last
    )


def verbatim(ask: Ask, rng: Random) -> str:
    return _fill(rng.choice(VERBATIM[ask.shape]), ask, ask.names, ask.dates)


def _spoken(day: str, rng: Random) -> str:
    when = date.fromisoformat(day)
    return rng.choice((day, f"{when:%B} {when.day}, {when.year}", f"{when.day} {when:%b} {when.year}"))


def reworded(ask: Ask, typed_names: Sequence[str], rng: Random) -> str:
    names = [spelt_out(name, rng) for name in typed_names]
    question = _fill(rng.choice(CASUAL[ask.shape]), ask, names, [_spoken(day, rng) for day in ask.dates])
    return rng.choices((question, question.lower(), question.upper()), (10, 9, 1))[0]
