"""The tasks that come with the histories of LongMemEval and LoCoMo.

LongMemEval: a task is unanswerable if its ID ends in `_abs`, and its evidence is the turns with `has_answer`.
LoCoMo: category 5 is unanswerable, but for the few with an `answer`, which are `false-premise`. Its tasks are
asked on the day of the last conversation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmark_tasks.data.readers.chats.datasets import (
    Locomo,
    LongMemEval,
    in_layout,
    read_histories,
    turn_ids,
)
from benchmark_tasks.data.readers.chats.history import History, one_line
from benchmark_tasks.data.readers.chats.moments import moment
from benchmark_tasks.suites.task import Task

UNANSWERABLE = "unanswerable"
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: UNANSWERABLE}
MOST_WORDS = 4

_EITHER = re.compile(r"(.+?)\. (.+?) \(including the last day\) is also acceptable\.?")
# With one of these, the same answer can be put in quite other words.
_LOOSE = re.compile(
    r"[;(]|\. |^(?:yes|no)\b.|\b(?:before|after|last|next|week(?:end)? of|since|few|or|likely|probably)\b",
    re.I,
)


@dataclass(frozen=True)
class Asked:
    """A history and its tasks. `unplaced` lists the tasks that name a turn which the history lacks."""

    history: History
    tasks: list[Task]
    unplaced: list[str] = field(default_factory=list)


def with_answer(task: Task, answer: str) -> Task:
    """A dataset's task, as `text` if its answer is short and else as `open`, for the judge."""
    either = _EITHER.fullmatch(answer)
    accepted = either.groups() if either else (answer.removesuffix("."),)
    if all(len(each.split()) <= MOST_WORDS and not _LOOSE.search(each) for each in accepted):
        return task.replace(type="text", answer=accepted)
    return task.replace(type="open", answer=(answer,))


def _longmemeval(item: LongMemEval, history: History) -> Asked:
    marked, related_turns = tuple(history.called("evidence")), history.called("related")
    task = Task(
        id=item.question_id,
        type="text",
        origin="brought",
        question=one_line(item.question),
        answer=(),
        cluster=item.question_id.removesuffix("_abs"),
        asked_at=moment(item.question_date).day,
        behaviour=UNANSWERABLE,
        traps=tuple(key for key in related_turns if key.endswith(":1")),
        store=history.name,
    )
    if item.question_id.endswith("_abs"):
        return Asked(history, [task.replace(traps=(*marked, *task.traps))])
    if not (answer := one_line(item.answer)):
        raise ValueError("its `answer` is empty")
    task = task.replace(behaviour=item.question_type, evidence=marked)
    if item.question_type == "single-session-preference":  # the answer says what a good reply is like
        return Asked(history, [task.replace(type="open", rubric=answer)])
    return Asked(history, [with_answer(task, answer)])


def _locomo(item: Locomo, history: History) -> Asked:
    found = Asked(history, [])
    ids = {name: record.id for record, names in history.turns for name in names}
    last_day = max((record.updated for record, _ in history.turns), default=None)
    for number, asked in enumerate(item.qa, 1):
        answer = one_line(asked.answer or "")
        if asked.category not in CATEGORIES or not (answer or asked.category == 5):
            raise ValueError(f"question {number} needs a `category` from 1 to 5 and, below 5, an `answer`")
        named = [name for text in asked.evidence for name in turn_ids(text) or [text]]
        turns = tuple(dict.fromkeys(ids[name] for name in named if name in ids))
        task = Task(
            id=f"{item.sample_id}-q{number}",
            type="text",
            origin="brought",
            question=one_line(asked.question),
            answer=(),
            cluster="",
            evidence=turns if answer else (),
            traps=() if answer else turns,
            asked_at=last_day,
            # A few of category 5 ask whether something false is so, and have the answer `No`.
            behaviour="false-premise" if answer and asked.category == 5 else CATEGORIES[asked.category],
            store=history.name,
        )
        found.tasks.append(with_answer(task, answer) if answer else task)
        if answer and not ids.keys() >= set(named):
            found.unplaced.append(task.id)
    return found


def read_dataset(path: Path, only: str | None = None) -> Iterator[Asked]:
    for place, item, history in read_histories(path, only):
        with in_layout(place, isinstance(item, Locomo)):
            found = _locomo(item, history) if isinstance(item, Locomo) else _longmemeval(item, history)
        yield found
