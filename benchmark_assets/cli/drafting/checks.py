"""Why a draft is dropped. No check can tell that an answer is right: only a reader can."""

import re
from collections.abc import Iterable

from benchmark_assets.cli.drafting.prompt import WRONG_ANSWERS, Draft, Excerpt
from benchmark_assets.strategies.prose.passages.text import leans_back
from benchmark_assets.strategies.text.words import terms, words

UNREADABLE = "the reply was not the JSON asked for"
CUT_OFF = "the reply was cut off, as a model's is that thinks at length"
NOT_A_QUESTION = "the question is not one short question"
NOT_VERBATIM = "the evidence is not found verbatim"
NOT_QUOTED = "the answer is not in the evidence"
NOT_SHORT = "the answer is not a short phrase"
GIVEN_AWAY = "the question gives the answer away"
NEEDS_PASSAGE = "the question makes no sense without the passage"
OFF_TOPIC = "the question is not about the evidence"
REPEATED = "the question repeats another"

_MOST_WORDS, _MOST_CHARACTERS = 8, 300
_ARTICLES = ("a", "an", "the")
_POINTING = re.compile(
    r"\b(?:the|this|that) (?:given |above |previous |following |provided )?"
    r"(?:passage|text|sentence|excerpt|paragraph|section|document|context|statement|quote)\b(?! (?:of|\d))"
    r"|\b(?:this|these|those|aforementioned|mentioned|described|here)\b|\b(?:above|below)\W*$",
    re.I,
)
# A pronoun is in order once the question has named something.
_PRONOUN_FIRST = re.compile(r"(?:\w+ ){1,3}(?:it|its|they|their|he|his|she|her)\b")


def _phrase(text: str) -> str:
    """Padded, so that `in` matches whole words only."""
    return f" {' '.join(word for word in words(text) if word not in _ARTICLES)} "


def as_quoted(answer: str, sentence: str) -> str | None:
    """The answer as the sentence spells it. "5 bar" is not in "2.5 bar"."""
    if not answer:
        return None
    start = r"(?<![A-Za-z0-9])(?<!\d[.,])" + (r"(?<!\s[-−])" if answer[0].isdigit() else "")
    pattern = re.escape(answer.replace("’", "'")).replace("'", "['’]")
    found = re.search(rf"{start}{pattern}(?![A-Za-z0-9]|[.,]\d)", sentence, re.I)
    return found[0] if found else None


def _alike(one: Draft, other: Draft) -> bool:
    ours, theirs = set(terms(one.question)), set(terms(other.question))
    shared = len(ours & theirs) / len(ours | theirs)
    return shared == 1 or (shared >= 0.5 and _phrase(one.answer) == _phrase(other.answer))


def wording_fault(draft: Draft) -> str | None:
    """A fault that shows without the evidence."""
    asked, answered = set(terms(draft.question)), set(terms(draft.answer))
    if len(draft.question) > _MOST_CHARACTERS or not draft.question.endswith(("?", "\uff1f")):
        return NOT_A_QUESTION
    if not answered or len(words(draft.answer)) > _MOST_WORDS:
        return NOT_SHORT
    if answered <= asked:
        return GIVEN_AWAY
    if len(asked) < 2 or _POINTING.search(draft.question) or _PRONOUN_FIRST.match(draft.question):
        return NEEDS_PASSAGE
    return None


def fault(draft: Draft, excerpt: Excerpt, kept: Iterable[Draft]) -> str | None:
    if as_quoted(draft.answer, excerpt.sentence) is None:
        return NOT_QUOTED
    if found := wording_fault(draft):
        return found
    if set(terms(draft.question)).isdisjoint(terms(f"{excerpt.section} {excerpt.before} {excerpt.sentence}")):
        return OFF_TOPIC
    return REPEATED if any(_alike(draft, other) for other in kept) else None


def plainly_wrong(draft: Draft, excerpt: Excerpt) -> tuple[str, ...]:
    """Without those that could be right too: what the sentence also says, and the answer in other words."""
    right, said = set(terms(draft.answer)), set(terms(excerpt.sentence))
    found: dict[str, str] = {}
    for wrong in draft.wrong:
        own = set(terms(wrong))
        if not (own <= said or right <= own or len(words(wrong)) > _MOST_WORDS):
            found.setdefault(_phrase(wrong), wrong)
    return tuple(found.values())[:WRONG_ANSWERS]


def evidence(draft: Draft, excerpt: Excerpt) -> list[str]:
    """The sentence before is needed too if this one leans on it, or the question is put in its words."""
    borrowed = set(terms(draft.question)).difference(terms(f"{excerpt.section} {excerpt.sentence}"))
    needed = leans_back(excerpt.sentence) or not borrowed.isdisjoint(terms(excerpt.before))
    return [excerpt.before, excerpt.sentence] if needed and excerpt.before else [excerpt.sentence]
