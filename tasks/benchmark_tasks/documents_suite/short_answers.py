"""Grades a short text against its accepted answers. docs/documents.md states the rule."""

import re
import unicodedata
from collections.abc import Sequence

from benchmark_tasks.replies import DECLINE, passages, spoken, structured
from benchmark_tasks.task import Task

MOST_EXTRA_WORDS = 4

_ARTICLES = {"a", "an", "the"}
_FILLER = {"of", "in", "on", "at", "to", "by", "for", "from", "with", "as", "is", "are", "was", "were", "it"}
_FILLER |= {"its", "his", "her", "their", "they", "he", "she", "that", "and", "just", "only", "about"}
_DENIALS = {"not", "no", "never", "neither", "nor", "without", "except", "non", "cannot"}
# Each of these turns an answer into another, whether it is added or left out.
_DECISIVE = _DENIALS | {"or", "maybe", "perhaps", "before", "after", "more", "less", "fewer", "minus", "half"}
_DECISIVE |= {"hundred", "thousand", "million", "billion", "trillion"}
_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_SAME = {word: str(at) for at, word in enumerate(_NUMBER_WORDS.split())} | {"%": "percent", "&": "and"}
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_DATE = re.compile(rf"\b(?:\d\d?\w{{0,2}} (?:{_MONTHS})|(?:{_MONTHS})(?: \d\d?\w{{0,2}})?),? \d{{4}}\b", re.I)
_LIST = re.compile(r",(?!\d{3})|[;/\n]|\band\b|&", re.I)


def _words(text: str) -> list[str]:
    """As SQuAD has it, with no case, punctuation or articles. A number keeps its sign and its point."""
    text = unicodedata.normalize("NFKD", text.casefold().replace("’", "'").replace("−", "-"))
    text = re.sub(r"[\u0300-\u036f]|(?<=\d),(?=\d{3})|'s\b|(?<=\b[a-z])\.", "", text.replace("n't", " not"))
    found = re.findall(r"(?:(?<![\w%])-)?\d+(?:\.\d+)*|[^\W\d_]+[+#]*|[%&]", text)
    words = [_SAME.get(word, word) for word in found]
    return [word for word in words[:-1] if word not in _ARTICLES] + words[-1:]  # as in `vitamin A`


def _numbers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word[-1].isdigit()]


def _matches(said: str, answer: str, question: str) -> bool:
    words, gold, asked = _words(said), _words(answer), set(_words(question))
    if not gold or words == gold:
        return bool(gold) or said.casefold() == answer.casefold()
    # The question's own words may be added or left out, unless the answer is one of the things that it names.
    named = set(gold) <= _FILLER | asked
    free = _FILLER if named else _FILLER | (asked - {"or"})
    needed = set(gold) - free or set(gold)
    missing, extra = needed - set(words), set(words) - set(gold) - free
    replaced = extra and (missing or set(gold) - _FILLER - set(words))
    if replaced or (missing | extra) & _DECISIVE or (named and extra & _offered(question)):
        return False
    if missing:
        return len(missing) * 3 <= len(needed) and not _numbers(list(missing))
    dated = set(_words(" ".join(_DATE.findall(said))))
    figures = [word for word in _numbers(words) if word in gold or word not in free | dated]
    if [each for each in figures if each not in free] != [
        each for each in _numbers(gold) if each not in free
    ]:
        return False
    listing = len(_LIST.findall(_DATE.sub("", said))) > len(_LIST.findall(_DATE.sub("", answer)))
    return len(extra) <= MOST_EXTRA_WORDS and not (extra and listing)


def _offered(question: str) -> set[str]:
    """The words around an `or`, which are the question's alternatives."""
    words = _words(question)
    return {word for at, each in enumerate(words) if each == "or" for word in words[max(at - 2, 0) : at + 3]}


def is_right(task: Task, reply: str) -> bool:
    """A task with no answer is one that the documents do not answer, and the reply must say so."""
    reply = spoken(reply)
    items = structured(reply)
    said = (next(passages(reply))[0] if items is None else ", ".join(items)).strip()
    if not task.answer:
        declined = DECLINE.search(said) or re.match(r"\W*unanswerable\b", said, re.I)
        left_empty = items is not None and not said
        return left_empty or bool(declined and not re.search(r"\b(?:but|however|probably)\b", said, re.I))
    readings = {said} if items is not None else {said, reply.strip()}
    return any(_matches(each, answer, task.question) for each in readings for answer in task.answer)
