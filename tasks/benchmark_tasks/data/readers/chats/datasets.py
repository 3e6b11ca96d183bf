"""LongMemEval and LoCoMo, which hold histories with their questions.

No strategy or model sees a session's ID, `has_answer` or a task's ID, and conversations are sorted by time
and then by their words, so the file's order tells nothing. Of LoCoMo, `adversarial_answer`, the summaries and
the observations are not read, and a picture becomes its caption.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats.export import File
from benchmark_tasks.data.readers.chats.history import History, Turn, one_line
from benchmark_tasks.data.readers.chats.items import items
from benchmark_tasks.data.readers.chats.moments import moment

_SESSION = re.compile(r"session_(\d+)")
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")  # as in `D8:6; D9:17`, `D:11:26` and `D30:05`


class _Layout(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Message(_Layout):
    role: str
    content: str
    has_answer: bool | None = False


class LongMemEval(_Layout):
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


class Locomo(_Layout):
    sample_id: str
    conversation: dict[str, Any]
    qa: list[_Question] = []


_SESSIONS = TypeAdapter(dict[str, list[_Line]])


def _longmemeval_history(item: LongMemEval) -> History:
    if not len(item.haystack_sessions) == len(item.haystack_dates) == len(item.haystack_session_ids):
        raise ValueError("each of `haystack_sessions` needs one date and one ID")
    conversations = []
    for key, written, said in zip(
        item.haystack_session_ids, item.haystack_dates, item.haystack_sessions, strict=True
    ):
        at, related = moment(written), ("related",) * (key in item.answer_session_ids)
        turns = []
        for each in said:
            names = ("evidence",) if each.has_answer else related
            turns.append(Turn(one_line(each.role).lower(), one_line(each.content), at, names))
        conversations.append(turns)
    # Of two that start in the same minute, the file's order might say which is evidence. Their words do not.
    return History(sorted(conversations, key=lambda turns: [turn.text for turn in turns]))


def turn_ids(text: str) -> list[str]:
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
            turns.append(Turn(one_line(line.speaker), one_line(text), at, tuple(turn_ids(line.dia_id))))
        conversations.append(turns)
    return History(conversations)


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


@contextmanager
def in_layout(place: str, locomo: bool) -> Iterator[None]:
    """Turns a `ValueError` about an item into a message that names its place."""
    try:
        yield
    except ValueError as error:
        problem = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc'])) or 'the item'}: {first['msg']}"
        layout = "LoCoMo" if locomo else "LongMemEval"
        raise CtxbenchError(f"{place}: {problem}. Check the file against {layout}'s layout.") from None


def read_histories(
    path: Path, only: str | None = None
) -> Iterator[tuple[str, Locomo | LongMemEval, History]]:
    """Each item's place, fields and history. One at a time, so that memory does not grow with the file."""
    labels = []
    item: Locomo | LongMemEval
    for number, (place, value) in enumerate(items(File(path)), 1):
        labels.append(label := _label(value, number))
        if only not in (None, label):
            continue
        with in_layout(place, locomo := isinstance(value, dict) and "conversation" in value):
            if locomo:
                item = Locomo.model_validate({**value, "sample_id": label})
                history = _locomo_history(item.conversation)
            else:
                history = _longmemeval_history(item := LongMemEval.model_validate(value))
            if not history.turns:
                raise ValueError("its history has no turns")
        yield place, item, history
    if only and only not in labels:
        raise CtxbenchError(f"{path} has no history {only!r}. Set `history` to one of {some(labels)}.")
