"""LongMemEval and LoCoMo, which hold histories with their questions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats.export import File
from benchmark_tasks.data.readers.chats.history import History, Turn, one_line
from benchmark_tasks.data.readers.chats.items import items
from benchmark_tasks.data.readers.chats.moments import moment
from benchmark_tasks.suites.conversations.answers import with_answer
from benchmark_tasks.suites.task import Task

UNANSWERABLE = "unanswerable"
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: UNANSWERABLE}

_SESSION = re.compile(r"session_(\d+)")
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")  # as in `D8:6; D9:17`, `D:11:26` and `D30:05`


@dataclass(frozen=True)
class Asked:
    """`unplaced` lists the tasks that name a turn which the history lacks."""

    history: History
    tasks: list[Task]
    unplaced: list[str] = field(default_factory=list)


class _Layout(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Message(_Layout):
    role: str
    content: str
    has_answer: bool | None = False


class _LongMemEval(_Layout):
    question_id: str
    question_type: str
    question: str
    question_date: str
    answer: str
    answer_session_ids: list[str] = []
    haystack_session_ids: list[str]
    haystack_dates: list[str]
    haystack_sessions: list[list[_Message]]


class _Line(_Layout):
    speaker: str
    dia_id: str
    text: str
    blip_caption: str | None = None


class _Question(_Layout):
    question: str
    answer: str | None = None
    evidence: list[str] = []
    category: int


class _Locomo(_Layout):
    sample_id: str
    conversation: dict[str, Any]
    qa: list[_Question] = []


_SESSIONS = TypeAdapter(dict[str, list[_Line]])


def _longmemeval(item: _LongMemEval) -> Asked:
    if not len(item.haystack_sessions) == len(item.haystack_dates) == len(item.haystack_session_ids):
        raise ValueError("each of `haystack_sessions` needs one date and one ID")
    conversations = []
    for key, written, said in zip(
        item.haystack_session_ids, item.haystack_dates, item.haystack_sessions, strict=True
    ):
        at, related = moment(written), ("related",) * (key in item.answer_session_ids)
        conversations.append(
            [
                Turn(
                    one_line(each.role).lower(),
                    one_line(each.content),
                    at,
                    ("evidence",) if each.has_answer else related,
                )
                for each in said
            ]
        )
    # Of two that start in the same minute, the file's order might say which is evidence. Their words do not.
    history = History(sorted(conversations, key=lambda turns: [turn.text for turn in turns]))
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
        return Asked(history, [task.model_copy(update={"traps": (*marked, *task.traps)})])
    if not (answer := one_line(item.answer)):
        raise ValueError("its `answer` is empty")
    task = task.model_copy(update={"behaviour": item.question_type, "evidence": marked})
    if item.question_type == "single-session-preference":  # the answer says what a good reply is like
        return Asked(history, [task.model_copy(update={"type": "open", "rubric": answer})])
    return Asked(history, [with_answer(task, answer)])


def _turn_ids(text: str) -> list[str]:
    return [f"{int(session)}:{int(turn)}" for session, turn in _TURN_ID.findall(text)]


def _locomo_history(given: Mapping[str, Any]) -> History:
    numbered = sorted((int(found[1]), key) for key in given if (found := _SESSION.fullmatch(key)))
    conversations = []
    for key, lines in _SESSIONS.validate_python(
        {key: given[key] for _, key in numbered if given[key]}
    ).items():
        if f"{key}_date_time" not in given:
            raise ValueError(f"`{key}` has no `{key}_date_time`")
        at, turns = moment(str(given[f"{key}_date_time"])), []
        for line in lines:
            text = f"{line.text} [shares {line.blip_caption}]" if line.blip_caption else line.text
            turns.append(Turn(one_line(line.speaker), one_line(text), at, tuple(_turn_ids(line.dia_id))))
        conversations.append(turns)
    return History(conversations)


def _locomo(item: _Locomo) -> Asked:
    found = Asked(history := _locomo_history(item.conversation), [])
    ids = {name: record.id for record, names in history.turns for name in names}
    last_day = max((record.updated for record, _ in history.turns), default=None)
    for number, asked in enumerate(item.qa, 1):
        answer = one_line(asked.answer or "")
        if asked.category not in CATEGORIES or not (answer or asked.category == 5):
            raise ValueError(f"question {number} needs a `category` from 1 to 5 and, below 5, an `answer`")
        named = [name for text in asked.evidence for name in _turn_ids(text) or [text]]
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
        found.unplaced.extend([task.id] if answer and not ids.keys() >= set(named) else [])
    return found


def is_dataset_item(value: object) -> bool:
    return isinstance(value, dict) and (
        "haystack_sessions" in value or ("qa" in value and isinstance(value.get("conversation"), dict))
    )


def _label(value: object, number: int) -> str:
    fields = value if isinstance(value, dict) else {}
    return str(fields.get("question_id") or fields.get("sample_id") or f"history-{number}")


def nearest_history(path: Path, question: str) -> tuple[str, int]:
    """The one with the question that is most like this, and how many there are."""
    words, likeness = set(re.findall(r"\w+", question.casefold())), {}
    for number, (_, value) in enumerate(items(File(path)), 1):
        listed = value.get("qa") if isinstance(value, dict) else None
        questions = (
            each for each in (listed if isinstance(listed, list) else [value]) if isinstance(each, dict)
        )
        theirs = (set(re.findall(r"\w+", str(each.get("question")).casefold())) for each in questions)
        likeness[_label(value, number)] = max(
            (len(words & each) / len(words | each | {""}) for each in theirs), default=0
        )
    return max(likeness, key=likeness.__getitem__), len(likeness)


def read_dataset(path: Path, only: str | None = None) -> Iterator[Asked]:
    """One history at a time, so that memory does not grow with the file."""
    labels = []
    for number, (place, value) in enumerate(items(File(path)), 1):
        labels.append(label := _label(value, number))
        if only not in (None, label):
            continue
        locomo = isinstance(value, dict) and "conversation" in value
        try:
            if locomo:
                found = _locomo(_Locomo.model_validate({**value, "sample_id": label}))
            else:
                found = _longmemeval(_LongMemEval.model_validate(value))
            if not found.history.turns:
                raise ValueError("its history has no turns")
        except ValueError as error:
            problem = str(error)
            if isinstance(error, ValidationError):
                first = error.errors()[0]
                problem = f"{'.'.join(map(str, first['loc'])) or 'the item'}: {first['msg']}"
            layout = "LoCoMo" if locomo else "LongMemEval"
            raise CtxbenchError(f"{place}: {problem}. Check the file against {layout}'s layout.") from None
        yield found
    if only and only not in labels:
        raise CtxbenchError(f"{path} has no history {only!r}. Set `history` to one of {some(labels)}.")
