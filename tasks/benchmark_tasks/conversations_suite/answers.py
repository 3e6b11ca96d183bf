"""Which answers a rule can grade, and the rule. docs/conversations.md states both."""

import re
from contextlib import suppress
from datetime import date

from benchmark_tasks.documents_suite.short_answers import is_right
from benchmark_tasks.grading import is_correct
from benchmark_tasks.quantities import quantities
from benchmark_tasks.replies import spoken, structured
from benchmark_tasks.task import Task

MOST_WORDS = 4
TRUTHS = {"yes": "true", "no": "false"}

_EITHER = re.compile(r"(.+?)\. (.+?) \(including the last day\) is also acceptable\.?")
# With one of these, the same answer can be put in quite other words.
_LOOSE = re.compile(
    r"[;(]|\. |^(?:yes|no)\b.|\b(?:before|after|last|next|week(?:end)? of|since|few|or|likely|probably)\b",
    re.I,
)
_MONTHS = "January February March April May June July August September October November December"
_ISO_DATE = re.compile(r"\b(\d{4})[-/](\d\d)(?:[-/](\d\d))?\b")
_SHORT_MONTH = re.compile(r"\b(jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?(?=,? \d)", re.I)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b(?: of(?= [A-Z]))?")
_AMOUNT = re.compile(r"[$€£]?-?\d[\d,]*(?:\.\d+)?")
_TIMES = {"once": "1 time", "twice": "2 times"}


def with_answer(task: Task, answer: str) -> Task:
    """A dataset's task, as `text` if its answer is short and else as `open`, for the judge."""
    either = _EITHER.fullmatch(answer)
    accepted = either.groups() if either else (answer.removesuffix("."),)
    if all(len(each.split()) <= MOST_WORDS and not _LOOSE.search(each) for each in accepted):
        return task.model_copy(update={"type": "text", "answer": accepted})
    return task.model_copy(update={"type": "open", "answer": (answer,)})


def _in_words(found: re.Match[str]) -> str:
    with suppress(ValueError):
        day = date(int(found[1]), int(found[2]), int(found[3] or 1))
        return f"{day.day if found[3] else ''} {_MONTHS.split()[day.month - 1]} {day.year}".lstrip()
    return found[0]


def _respelt(text: str) -> str:
    """Turns are shown with ISO dates, and answers are given with the month's name."""
    text = _ORDINAL.sub("", _ISO_DATE.sub(_in_words, text))
    text = re.sub(r"\b(?:once|twice)\b", lambda found: _TIMES[found[0].lower()], text, flags=re.I)
    return _SHORT_MONTH.sub(
        lambda found: next(month for month in _MONTHS.split() if month.startswith(found[1].title())), text
    )


def _as(kind: str, answer: str, task: Task, reply: str) -> bool:
    return is_correct(task.model_copy(update={"type": kind, "answer": (answer,)}), reply)


def _is_same_number(answer: str, reply: str) -> bool:
    """`forty-two` for 42, and 12.50 for 12.5. A longer reply is left to the rule for text."""
    said = " ".join(structured(spoken(reply)) or [spoken(reply)]).strip()
    bare = _AMOUNT.fullmatch(said) or re.fullmatch(r"[A-Za-z]+ty(?:-[a-z]+)?", said)
    return bool(bare and _AMOUNT.fullmatch(answer)) and quantities(said) == quantities(answer)


def is_right_answer(task: Task, reply: str) -> bool:
    if task.type != "text":
        return is_correct(task, reply)
    if len(task.answer) == 1 and (truth := TRUTHS.get(task.answer[0].casefold())):
        return _as("boolean", truth, task, reply)
    respelt = {"answer": tuple(map(_respelt, task.answer)), "question": _respelt(task.question)}
    return is_right(task.model_copy(update=respelt), _respelt(reply)) or any(
        _is_same_number(answer, reply) for answer in task.answer
    )
