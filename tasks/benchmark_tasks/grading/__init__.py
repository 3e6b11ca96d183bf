"""The rule grader of every suite kind. A reply is right only when it commits to the right answer."""

import re
from collections.abc import Callable, Collection, Set
from dataclasses import replace
from functools import partial
from itertools import takewhile

from benchmark_tasks.data.replies import structured
from benchmark_tasks.grading.choices import letters_in, truths
from benchmark_tasks.grading.denials import NEGATION, without_retractions
from benchmark_tasks.grading.gradable import Gradable
from benchmark_tasks.grading.ids import are_right_ids
from benchmark_tasks.grading.lists import is_same_list, items_of, lines_of, named_answers
from benchmark_tasks.grading.margins import is_qualifier
from benchmark_tasks.grading.numbers import numbers
from benchmark_tasks.grading.replies import (
    DECLINE,
    affirmed,
    answering,
    passages,
    sentences,
    without_asides,
    without_bullet,
)
from benchmark_tasks.grading.terms import terms_of
from benchmark_tasks.grading.values import TRUTHS, Comparison

__all__ = ["is_correct"]

Reader = Callable[[Gradable, str], Set[str]]
_READERS: dict[str, Reader] = {"boolean": truths, "choice": letters_in, "number": numbers}


def _own_words(task: Gradable) -> str:
    """A reply that repeats a denial of these denies nothing."""
    return " ".join((task.question, *task.answer))


def _qualifies(text: str) -> bool:
    return any(map(is_qualifier, terms_of(text[:2000])))


def _is_bare(task: Gradable, sentence: str) -> bool:
    """Whether a later sentence is a further answer, or takes back a part of the first."""
    if task.type == "text" and re.match(r"(?:but|only)\b", sentence, re.I) and _qualifies(sentence):
        return True
    short = len(sentence.split()) <= (1 if task.type == "boolean" else 2)
    return (short or (task.type == "text" and sentence.istitle())) and not sentence.endswith(":")


def _commits(task: Gradable, reply: str, read: Reader) -> bool:
    """Whether a reply offers the answer alone. After a plain answer, only further bare answers count."""
    gold = {task.answer[0]}
    for passage, pointed_at in passages(reply):
        first, *others = sentences(passage) or [""]
        opening = read(task, first)
        plain = opening == gold if task.type == "text" else pointed_at or len(first.split()) <= 4
        if plain and opening:
            bare = takewhile(lambda sentence: _is_bare(task, sentence), others[:5])
            return set(opening).union(*(read(task, sentence) for sentence in bare)) == gold
        if said := read(task, passage):
            return said == gold
        if pointed_at and DECLINE.search(first):
            break
    return False


def _is_accepted(task: Gradable, items: list[str], comparison: Comparison) -> bool:
    """One accepted answer, or several and nothing else. A span that is a list may come in any order."""
    if any(comparison.same(", ".join(items), answer) for answer in task.answer):
        return True
    if len(task.answer) > 1 and named_answers(items, task.answer, comparison):
        return True
    lists = [parts for answer in task.answer if len(parts := items_of(answer)) > 1 and comparison.prose]
    return any(is_same_list(items, parts, comparison) for parts in lists)


def _texts(comparison: Comparison, task: Gradable, text: str) -> set[str]:
    """The first accepted answer if the text gives any, and a blank if it gives something else."""
    said = text = without_asides(without_bullet(text))
    if not _is_accepted(task, [text], comparison):
        said = text if any(map(NEGATION.search, task.answer)) else affirmed(text, _own_words(task))
        # `Paid, but not in full` denies a part of the answer, where `Paid, not open` denies another.
        if said == text or _qualifies(text) or not _is_accepted(task, [said], comparison):
            return {""} if said.strip() else set()
    return {task.answer[0]}


def _declines(text: str) -> bool:
    return bool(DECLINE.search(text.strip())) and not re.search(r"\b(?:but|however|probably)\b", text, re.I)


def _as_boolean(task: Gradable) -> Gradable:
    """A text whose answer is `yes` or `no` is read as a truth value."""
    if task.type == "text" and len(task.answer) == 1 and (truth := TRUTHS.get(task.answer[0].casefold())):
        return task.model_copy(update={"type": "boolean", "answer": (truth,)})
    return task


def _are_right_values(task: Gradable, items: list[str], comparison: Comparison) -> bool:
    """Whether the items, taken whole, are the answer. A value may look like a denial or a model's markup."""
    if task.type == "list":
        return is_same_list(items, task.answer, replace(comparison, sentence=len(items) > 1))
    return task.type in ("text", "open") and _is_accepted(task, items, comparison)


def _is_right_text(task: Gradable, reply: str, kinds: Collection[str], comparison: Comparison) -> bool:
    task, comparison = _as_boolean(task), replace(comparison, sentence=True)
    if task.answer and task.type != "boolean":
        reply = without_retractions(reply, _own_words(task))
    if task.type == "ids":
        return are_right_ids(task, reply, None, kinds)
    if not task.answer:
        return _declines(next(passages(reply))[0])
    if task.type == "list":
        readings = (reply, without_asides(next(passages(reply))[0]))
        return any(is_same_list(lines_of(each), task.answer, comparison) for each in readings)
    return _commits(task, reply, _READERS.get(task.type) or partial(_texts, comparison))


def is_correct(task: Gradable, reply: str, kinds: Collection[str] = (), *, prose: bool = False) -> bool:
    """Whether a reply gives the task's answer. With no answer, it must say that there is none.

    A text gets the same verdict alone and as the `"answer"` of a JSON reply, where a blank declines.

    `kinds` are the prefixes by which record IDs are known in free text. With `prose`, the answer is a span of
    running text and not a whole value, such as a table's cell.
    """
    comparison = Comparison(task.question, prose, task.quotes)
    said = answering(reply, task.question)
    items = structured(said)
    if items is None:
        whole = task.answer and any(_are_right_values(task, [each], comparison) for each in {reply, said})
        return bool(whole) or _is_right_text(task, said, kinds, comparison)
    if len(items) == 1 and items[0].strip():
        return items == list(task.answer) or is_correct(task, items[0], kinds, prose=prose)
    if task.type == "ids":
        return are_right_ids(task, said, items, kinds)
    if not task.answer:
        return not "".join(items).strip() or _declines(", ".join(items))
    if _are_right_values(task, items, comparison):
        return True
    task = _as_boolean(task)
    return task.type in _READERS and _commits(task, " or ".join(items), _READERS[task.type])
