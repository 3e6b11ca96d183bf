"""Puts a generated question into words: once verbatim, and once as a person might type it."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import chain
from random import Random
from typing import Literal

from benchmark_tasks.data.readers.tables.kinds import DEFAULT
from benchmark_tasks.suites.records.retyping import spelt_out
from benchmark_tasks.suites.records.words import words
from benchmark_tasks.suites.task import Ask, Shape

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

# For each shape, the verbatim frames and the casual ones.
Frames = dict[Shape, tuple[tuple[str, ...], tuple[str, ...]]]

FIELDS: Frames = {
    "value": (
        (
            "What is the {label} of the {kind} {a}?",
            "What is the {label} for {a}?",
            "What {label} is listed for {a}?",
            "Give the {label} of {a}.",
        ),
        ("{label} for {a}?", "What's {a}'s {label}?", "can you tell me the {label} of {a}"),
    ),
    "value_now": (
        ("What is the {label} of the {kind} {a} now?",),
        ("current {label} for {a}?", "What {label} does {a} have these days?"),
    ),
    "value_on": (
        ("What was the {label} of the {kind} {a} on {first}?",),
        ("what {label} did {a} have on {first}", "{a}: {label} as of {first}?"),
    ),
    "keyed": (("What is the {label} of the {kind} with the ID {a}?",), ("{label} for {a}?",)),
    "same": (
        ("Do the {kind} {a} and the {kind} {b} have the same {label}?",),
        ("same {label} for {a} and {b}?", "Does {a} share its {label} with {b}?"),
    ),
    "higher": (
        ("Which has the higher {label}, the {kind} {a} or the {kind} {b}?",),
        ("higher {label}: {a} or {b}?", "{a} vs {b}, which has the bigger {label}?"),
    ),
    "through": (
        ("What is the {onward} of the {label} of the {kind} {a}?",),
        ("{onward} of {a}'s {label}?", "Find the {label} of {a} and tell me their {onward}."),
    ),
    "mentions": (
        ('Which {kind} mentions "{a}"? Give its ID.',),
        ("id of the {kind} that talks about {a}", "I read something about {a}. Which {kind} ID was that?"),
    ),
    "published": (
        ("On what date was the {kind} {a} published?",),
        ("when did {a} come out", "Date of the story {a}?"),
    ),
    "later": (
        ("Which was published later, the {kind} {a} or the {kind} {b}? Give its ID.",),
        ("which is newer, {a} or {b}? id please",),
    ),
    "dated": (
        ("What are the IDs of the {kind}s published on {first}?",),
        ("ids of everything that came out on {first}", "{kind} IDs from {first}?"),
    ),
}
# People ask whether a table has a row, and seldom for its ID.
NAMED = (
    ('Which {kind} is named "{a}"?', 'Find the {kind} called "{a}".'),
    ("Looking for the {a} {kind}, thanks", "which {kind} goes by {a}"),
)
# A reference such as `manager` names one record.
SINGLE: Frames = {
    "refs": (("What is the ID of the {label} of the {kind} {a}?",), ("{label} id for {a}?",)),
    "refs_now": (("What is the ID of the {label} of the {kind} {a} now?",), ("current {label} id for {a}?",)),
    "refs_on": (
        ("What was the ID of the {label} of the {kind} {a} on {first}?",),
        ("{a}: {label} id as of {first}?",),
    ),
}
# A reference such as `reports_to` or `replaced_by` says what a row does, and cannot follow "the".
BY_VERB: Frames = {
    "refs": (
        ("What is the ID of the {kind} that the {kind} {a} {label}?",),
        ("{a} {label} which id?",),
    ),
    "refs_now": (
        ("What is the ID of the {kind} that the {kind} {a} {label} now?",),
        ("{a} {label} which id right now?",),
    ),
    "refs_on": (
        ("As of {first}, what is the ID of the {kind} that the {kind} {a} {label}?",),
        ("as of {first}, {a} {label} which id?",),
    ),
    "through": (
        ("What is the {onward} of the {kind} that the {kind} {a} {label}?",),
        (
            "{onward} of the one that {a} {label}?",
            "Find the one that {a} {label} and tell me their {onward}.",
        ),
    ),
}
YES_OR_NO: Frames = {
    "value": (("Is the {kind} {a} marked as {label}?",), ("{a}: {label}, yes or no?",)),
    "value_now": (("Is the {kind} {a} marked as {label} now?",), ("{a}: {label} right now, yes or no?",)),
    "value_on": (("Was the {kind} {a} marked as {label} on {first}?",), ("was {a} {label} on {first}",)),
    "keyed": (("Is the {kind} with the ID {a} marked as {label}?",), ("{a} {label}, yes or no?",)),
}
TABLE_WORDS = FRAME_WORDS.union(
    words(" ".join(chain(*NAMED))),
    *(
        words(" ".join(chain(*both)))
        for frames in (FIELDS, SINGLE, BY_VERB, YES_OR_NO)
        for both in frames.values()
    ),
)

# Headings that do not read as one thing, such as `in stock`, `hired` and `notes`.
_NO_NOUN = re.compile(r"^(?:in|on|is|has|per)\b|(?:\b(?:at|by|on|to|from)|[^e]ed|[^su]s)$", re.I)
_VERB_PHRASE = re.compile(
    r".+ (?:by|to|of|on|with|for|from|in|under|after|before)"
    r"|replaces|supersedes|succeeds|follows|precedes|requires|needs|blocks|contains|includes|manages|fits",
    re.I,
)

Style = Literal["network", "table", "flag", "titled"]


def _predicate(label: str) -> str | None:
    """`reports to` and `is replaced by`, or None for a label that is a noun."""
    text = re.sub(r"(?<=\w) ids?$", "", said(label), flags=re.I)
    if not _VERB_PHRASE.fullmatch(text):
        return None
    first = text.split()[0].lower()
    finite = first.endswith("s") and not first.endswith("ss") and (first == "is" or not text.endswith(" of"))
    return text if finite else f"is {text}"


def _frames(ask: Ask, style: Style) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if style != "network" and ask.shape in BY_VERB and _predicate(ask.label):
        return BY_VERB[ask.shape]
    if style in ("table", "flag") and ask.shape == "id":
        return NAMED
    single = style != "network" and not ask.label.endswith("s")
    special = {**FIELDS, **(SINGLE if single else {}), **(YES_OR_NO if style == "flag" else {})}
    return special.get(ask.shape) or (VERBATIM[ask.shape], CASUAL[ask.shape])


def said(label: str) -> str:
    """`unit_price` and `managerId` as they are spoken."""
    spaced = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda found: f" {found[0].lower()}", label)
    return " ".join(spaced.replace("_", " ").split()) or label


def _fill(frame: str, ask: Ask, names: Sequence[str], dates: Sequence[str]) -> str:
    # A row with no name is called by its kind already, and the default kind says nothing.
    if ask.kind == DEFAULT or (names and all(name.startswith(f"{ask.kind} ") for name in ask.names)):
        frame = re.sub(r"(?:the )?{kind} (?={[ab]})", "", frame)
    first, last = (dates[0], dates[-1]) if dates else ("", "")
    a, b = (names[0], names[-1]) if names else ("", "")
    label, onward = said(ask.label), said(ask.onward)
    if not ask.shape.startswith(("value", "keyed", "same", "higher")):
        label = re.sub(r"(?<=\w) ids?$", "", label, flags=re.I)
    if ask.shape in BY_VERB:
        label = _predicate(ask.label) or label
    return frame.format(kind=said(ask.kind), label=label, onward=onward, a=a, b=b, first=first, last=last)


def verbatim(ask: Ask, rng: Random, style: Style = "network") -> str:
    """Words a question with its names in full. A title is a sentence of its own, so it is quoted."""
    frame = rng.choice(_frames(ask, style)[0])
    if style != "flag" and ask.shape in FIELDS and _NO_NOUN.search(said(ask.onward or ask.label)):
        frame = frame.replace(slot := "{onward}" if ask.onward else "{label}", f"{slot} field")
    if style == "titled":
        frame = re.sub(r'(?<!"){[ab]}', r'"\g<0>"', frame)
    return _fill(frame, ask, ask.names, ask.dates)


def _spoken(day: str, rng: Random) -> str:
    when = date.fromisoformat(day)
    return rng.choice((day, f"{when:%B} {when.day}, {when.year}", f"{when.day} {when:%b} {when.year}"))


def reworded(ask: Ask, typed_names: Sequence[str], rng: Random, style: Style = "network") -> str:
    names = typed_names if ask.shape == "keyed" else [spelt_out(name, rng) for name in typed_names]
    frame = rng.choice(_frames(ask, style)[1])
    question = _fill(frame, ask, names, [_spoken(day, rng) for day in ask.dates])
    return rng.choices((question, question.lower(), question.upper()), (10, 9, 1))[0]
