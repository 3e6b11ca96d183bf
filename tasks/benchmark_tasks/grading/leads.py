"""Decides whether the words before a value make a sentence that gives it as the answer.

No list can hold every way to deny, so a lead must have a shape that affirms: a label, or one clause that ends
in `is` or a preposition. It may stand inside another only after a verb of saying, as in `The log shows that`.
"""

import re

from benchmark_tasks.grading.denials import NEGATIVE_PREFIX
from benchmark_tasks.grading.margins import ARTICLES, COPULAS, FUNCTION_WORDS, PREPOSITIONS, Margins, Question
from benchmark_tasks.grading.terms import Term, Terms, keys, terms_of

_LINKS = (COPULAS | PREPOSITIONS | {"called", "named"}) - {"of"}
_SUBJECTS = {"it", "he", "she", "they", "i", "we", "you", "there"}
_VERBS = COPULAS | {"has", "have", "had", "be", "been"}
_SAYING = re.compile(
    r"sa(?:y|id)|stat|show|indicat|mention|not[ei]|report|record|confirm|suggest|tell|told|explain|specif"
    r"|reveal|writ|wrote|think|thought|believ|guess|conclud|know|see|find|found|mean|appear|look|like|clear"
    r"|true|sure|certain"
)
# An irregular participle is short, as `sent` and `built` are.
_PARTICIPLE = re.compile(r"\w+(?:ed|ing|en|wn)|(?!apart|away|alien)\w{3,5}|\w*ought")
_SAMENESS = {"equal", "equivalent", "identical", "native"}


def _frames(lead: Terms) -> list[Terms]:
    """What stands before each inner clause: `It is a myth` in `It is a myth that the office is in`."""
    frames: list[Terms] = []
    start = 0
    for at, (term, after) in enumerate(zip(lead, (*keys(lead[1:]), ""), strict=False)):
        if set(term.gap) & set(",;:"):
            start = at
        opens = (
            (term.key == "that" and after in _SUBJECTS | ARTICLES | {"its"})
            or (term.key in _SUBJECTS and after in _VERBS and lead[at - 1].key != "that")
            or (term.key == "to" and after == "be")
        )
        if opens and at > start:
            frames.append(lead[start:at])
    return frames


def _only_reports(frame: Terms, question: Question) -> bool:
    """Whether a frame leaves its inner clause standing.

    It ends in a verb of saying or a word of the question, sets the scene (`Looking at the log`), or is the
    noun that the clause describes (`The city that`).
    """
    words = [term for term in frame if term.key not in FUNCTION_WORDS | {"us", "me"}]
    if not words or question.has(words[-1]) or _SAYING.match(words[-1].key):
        return True
    return len(frame) == 1 or not PREPOSITIONS.isdisjoint(keys(frame[:2]))


def _is_clause(lead: Terms, question: Question) -> bool:
    """`It leaves from` and `Written by` have a verb. `Flight to` and `Alice in` start another name."""
    first, *others = lead
    return (
        lead[-1].key not in PREPOSITIONS
        or not (_SUBJECTS | _VERBS).isdisjoint(keys(lead))
        or any(term.text.islower() and term.key not in FUNCTION_WORDS for term in others)
        or question.has(first)
        or first.key.endswith(("ed", "en", "rn", "lt", "ld", "nd"))
    )


def _relates_otherwise(lead: Terms, question: Question, quotes: tuple[str, ...]) -> bool:
    """Whether the lead only sets its subject beside the value, as `is similar to` and `is barred from` do.

    A word that the question or the evidence has is the relation that was asked about.
    """
    *earlier, word, link = lead
    predicate = not earlier or word.key == "away" or any(term.key in _VERBS for term in earlier[-2:])
    noun = bool(earlier) and earlier[-1].key in ARTICLES
    if link.key not in PREPOSITIONS or word.key in FUNCTION_WORDS or word.kind != "word" or noun:
        return False
    if question.has(word) or any(word.key in keys(terms_of(quote)) for quote in quotes):
        return False
    if prefix := re.match(NEGATIVE_PREFIX, word.key):
        # `unveiled in` is an event, but `unlisted in` denies the question's `listed`.
        opposed = question.has(Term(word.key[prefix.end() :], "word"))
        if opposed or (predicate and not (prefix[0] == "un" and word.key.endswith("ed"))):
            return True
    if not predicate or word.key in _SAMENESS:
        return False
    if link.key == "from":
        return not question.has(link)
    return link.key == "to" and not _PARTICIPLE.fullmatch(word.key)


def leads_in(said: Margins, quotes: tuple[str, ...], counts: bool) -> bool:
    """`It leaves from`, `The code is` or `Status:`. With `counts`, also `They scored`, before a number."""
    lead, question = said.before[:-1] if said.before[-1].key in ARTICLES else said.before, said.question
    if question.alters(lead) or "and" in keys(lead):
        return False
    if not all(_only_reports(frame, question) for frame in _frames(lead)):
        return False
    if ":" in said.run[0].gap:  # a second label would make it a whole record
        return not any(":" in term.gap for term in lead)
    if len(lead) < 2:
        return False
    if lead[-1].key in _LINKS:
        return _is_clause(lead, question) and not _relates_otherwise(lead, question, quotes)
    return counts and lead[0].key in FUNCTION_WORDS
