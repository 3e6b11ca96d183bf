"""The truth values and the choices that a reply offers."""

import re
from string import ascii_uppercase

from benchmark_tasks.grading.denials import denies
from benchmark_tasks.grading.gradable import Gradable
from benchmark_tasks.grading.replies import DECLINE, MARKUP, affirmed, main_clause_before

_LEADING_TRUTH = re.compile(
    r"\W*(?:(yes|yep|yeah|true|y(?=\W*$))|no|nope|false|n(?=\W*$))\b"
    r"(?= *(?:[^\w ]|$)| (?:it|that|the|they|there|this|I|he|she)\b)",
    re.I,
)
_SHORT_TRUTH = re.compile(
    r"\W*(?:it|they|there) (?:do|does|did|is|are|was|were|has|have)( not|n't)?[.!]?", re.I
)
_TRUTH_WORD = re.compile(
    r"(?:(not |n't |\bnever )(?:be |\w+ly )?)?"
    r"\b(?:(true|correct|yes|(?<='s |is )right)|false|incorrect|untrue|wrong|no(?=\W*$))\b",
    re.I,
)
_INNER_CLAUSE = re.compile(r"\b(?:(?:it|that|this|answer)(?: is| was|'s)|to be) $", re.I)
_BOTH_TRUTHS = re.compile(r"\b(?:true|yes|false|no)(?:,? (?:or|and) |/)(?:true|yes|false|no)\b", re.I)
_ARTICLE = re.compile(r"^(?:an?|An|[Tt]he|A(?= [a-z])) ")


def _is_doubted(word: re.Match[str]) -> bool:
    """`I don't think that is true` commits to neither truth value."""
    before = main_clause_before(word)
    return bool(_INNER_CLAUSE.search(before)) and denies(before, "")


def truths(task: Gradable, text: str) -> set[str]:
    if _BOTH_TRUTHS.search(text):
        return {"true", "false"}
    if lead := _LEADING_TRUTH.match(text):
        return {"true" if lead[1] else "false"}
    if short := _SHORT_TRUTH.fullmatch(text):
        return {"false" if short[1] else "true"}
    if DECLINE.search(text):
        return set()
    words = (word for word in _TRUTH_WORD.finditer(text) if not _is_doubted(word))
    return {str(bool(word[2]) != bool(word[1])).lower() for word in words}


def letters_in(task: Gradable, text: str) -> set[str]:
    letters = ascii_uppercase[: len(task.choices)]
    if (alone := text.strip(MARKUP).upper()) in set(letters):
        return {alone}
    # A choice's own words become its letter in angle brackets, since they may hold a capital or a `not`.
    options = [_ARTICLE.sub("", choice.replace("’", "'")).rstrip(".") for choice in task.choices]
    longest_first = sorted(zip(letters, options, strict=True), key=lambda pair: -len(pair[1]))
    groups = [f"(?P<{at}>{re.escape(words)})" for at, words in longest_first if words not in letters]
    pattern = "|".join(groups) or "(?!)"
    text = re.sub(rf"(?<!\w)(?:{pattern})(?!\w|\.\d)", lambda found: f"<{found.lastgroup}>", text, flags=re.I)
    text = re.sub(
        r"(?:^\(?|\(|\b[Oo]ption |\b[Cc]hoice )([a-z])(?=[).:]|$| is\b)", lambda m: m[0].upper(), text
    )
    text = re.sub(r"\(([A-Z])\)", r"\1:", text)
    if any(one != other for one, other in re.findall(r"\b([A-Z])[).:*]{1,3} <([A-Z])>", text)):
        return set(letters)
    text = affirmed(text, task.question)
    # `A valve` and `I think` start with a word, not with a choice.
    article = r"[AI] (?!(?:or|and|is|was|seems|because)\b)[a-z<]"
    said = re.findall(rf"(?<![\w'<°-])(?!{article})[{letters}](?![\w'-])", text)
    return set(said or re.findall(r"<([A-Z])>", text))
