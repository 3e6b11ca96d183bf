"""Tells whether a clause denies what it names, for every type of task.

English denies with a particle (`not`), a quantifier (`nothing`), a prefix (`unrelated to`), a contrast
(`other than`) or a verb (`doubt`). Apart from a particle, each counts only where it governs the clause, so
`12 unpaid invoices` and `It was unveiled in Oslo` deny nothing. Nor does a denial that the question makes.
"""

import re

NEGATION = re.compile(r"\b(?:not|never|cannot|neither|nor|no longer|unable)\b|n't\b", re.I)
CONTRAST = re.compile(
    r"(?:^\W{0,3}|, |\band )not\b"
    r"|\b(?:(?:rather|(?<!none )other) than|instead of|as opposed to|unlike|except)\b",
    re.I,
)
ALL_BUT = re.compile(r"\b(?:(?:any|every)(?:thing|one|body|where)|all) but\b", re.I)
# `in-` and `dis-` negate adjectives, but not `included` or `dispatch`.
NEGATIVE_PREFIX = (
    r"(?:un(?!der|i[ftvq])|non-?|mis|(?:in|im|ir|il|dis)(?=\w{3,}(?:ble|nt|ct|ate|ar|ive|id)\b))"
)

_BE = r"(?:\b(?:is|are|was|were|be|been|seems?|looks?)|'s|'re) (?:\w+ly |quite |very |also )?"
_UNTRUE = (
    r"(?:wrong|false|mistaken|ruled out|outdated|superseded|(?:un|in|im|ir)"
    r"(?:true|correct|accurate|likely|probable|possible|related|relevant))\b"
)
_DISMISSAL = re.compile(
    rf"{_BE}(?:(?:the|an?) (?={_UNTRUE} (?:answer|choice|option|one)\b))?{_UNTRUE}"
    rf"|^\W*(?:(?:the|an?) )?{_UNTRUE}(?:\W*$|:| (?:answer|choice|option)\b)",
    re.I,
)
# In lower case only, since a name may start like a negative word or be one.
_GOVERNING = re.compile(
    rf"(?:{_BE}|^\W*){NEGATIVE_PREFIX}[a-z]{{4,}} (?:to|from|with|that)\b"
    rf"|(?i:^\W*{_UNTRUE} (?:to|from|with|that)\b)"
    rf"|(?:{_BE}|^\W*)(?i:differ\w*|distinct|separate|absent|apart|far) (?:from|than|to)\b"
    r"|(?:^\W*|(?<!\bwho )(?<!\bthat )\b(?:is|are|was|were|has|have|had) |'s )"
    r"(?:[Nn]o(?! doubt| other| (?:it|the|they)\b|(?: \w+){1,2}(?: and|[,:]) )(?= [a-z])"
    r"|[Nn]o(?:thing|body|where|ne)(?= (?!other)[a-z]))"
    r"|(?<![Nn]o )(?<!out )(?<!out a )\b(?:doubts?|den(?:y|ies)|differs? from|rules? out)\b"
)
_RETRACTION = re.compile(
    r"(?:(?:[,.;!?(—]| [-–]) ?(?:(?:but|no),? )?(?:"
    r"(?:it|that|this|which)(?:(?:(?: is| was|'s| does) not|(?: is| was| does)n't)"
    rf"(?: it| so| true| correct| right| the case)?|(?: is| was|'s) (?!outdated|superseded){_UNTRUE})"
    r"|not really|not at all)"
    r"|\? no)(?=[.,;!)\n]|$)[.,;!)]*",
    re.I,
)
_NOT_IT = re.compile(r"\W*(?:it|that|the answer)(?: is| was|'s)(?: not|n't) (?:the |an? )?(\S+)\W*", re.I)
_ABOUT_IT = re.compile(r"\W*(?:it|that|the answer)\b", re.I)
_CLAUSE_START = re.compile(r"[.;!?] |\n|, (?=[^,]{0,80}\b[a-z])")
_LACKING = re.compile(rf"\b(?:no|none|without|except|missing|lacks?|{_UNTRUE})\b", re.I)


def _is_negative(question: str) -> bool:
    return bool(NEGATION.search(question) or _LACKING.search(question))


def _repeats(word: str, question: str) -> bool:
    return word.casefold()[:6] in question.casefold()


def _is_asked(denial: re.Match[str], question: str) -> bool:
    """Whether the question has the denial's own word, or itself asks for what is not so.

    A clause about `it` speaks of the answer, so it must also take up the question's words.
    """
    words = re.findall(r"\w+", denial[0])
    repeated = len(word := max(words, key=len)) > 3 and _repeats(word, question)
    if not _ABOUT_IT.match(denial.string):
        return repeated or _is_negative(question)
    if _is_negative(question):
        return any(_repeats(each, question) for each in re.findall(r"\w{5,}", denial.string))
    return repeated and _repeats(words[-1], question)


def implies_denial(clause: str, question: str) -> bool:
    """Whether a clause denies without a `not`, as `It is unrelated to Oslo` and `B is impossible` do."""
    found = (each for pattern in (_DISMISSAL, _GOVERNING) for each in pattern.finditer(clause))
    return not all(_is_asked(each, question) for each in found)


def denies(clause: str, question: str) -> bool:
    """The answer to `Which is not…?` may repeat its `not`, but `It is not B` still denies B."""
    if implies_denial(clause, question):
        return True
    if not NEGATION.search(question):
        return bool(NEGATION.search(clause))
    bare = _NOT_IT.fullmatch(clause)
    return bare is not None and (len(bare[1]) < 4 or not _repeats(bare[1][:4], question))


def without_retractions(text: str, question: str) -> str:
    """Drops each clause that the next takes back, as in `Oslo? No.` and `It says 12, but that is wrong.`

    After `Which claim is false?`, `B. That is wrong.` takes nothing back, so only a `but` does.
    """
    marks = _RETRACTION.findall(text)
    if _is_negative(question) and not all("but" in mark for mark in marks):
        return text
    *retracted, rest = _RETRACTION.split(text)
    kept = (each[: max((at.end() for at in _CLAUSE_START.finditer(each)), default=0)] for each in retracted)
    return "".join((*kept, rest)).strip() if retracted else text
