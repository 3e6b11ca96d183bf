"""The tasks that come with the documents in a SQuAD or L-Eval file.

SQuAD's evidence is the sentence that holds the first answer. L-Eval repeats some papers, and repeats a
question for each person who answered it; both are merged.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.documents.datasets import Answer, is_squad, read_leval, read_squad
from benchmark_tasks.data.readers.documents.document import flat
from benchmark_tasks.data.sentences import sentence_spans
from benchmark_tasks.suites.task import Task

_OPTION = re.compile(r"\n *\(([A-Z])\)")
_TRUTH = {"yes": "true", "no": "false"}


@dataclass
class Dataset:
    """A task's `store` is its document. Its `evidence` is quoted, from the paragraph in `paragraphs`."""

    tasks: list[Task] = field(default_factory=list)
    paragraphs: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def _sentence_of(answer: Answer, context: str, spans: Sequence[tuple[int, int]]) -> str:
    """Offsets are often a little off, so the answer's nearest occurrence is taken."""
    starts = [found.start() for found in re.finditer(f"(?={re.escape(answer.text.strip())})", context)]
    if not starts or (answer.answer_start < 0 and len(starts) > 1):
        return ""
    start = min(starts, key=lambda at: abs(at - answer.answer_start))
    held = [span for span in spans if span[0] < start + len(answer.text.strip()) and span[1] > start]
    return context[held[0][0] : held[-1][1]]


def _squad(path: Path) -> Dataset:
    found, unplaced = Dataset(), []
    for document, paragraphs in read_squad(path):
        for number, paragraph in enumerate(paragraphs, 1):
            spans = sentence_spans(paragraph.context)
            for asked in paragraph.qas:
                answers = [each for each in asked.answers if each.text.strip() and not asked.is_impossible]
                sentences = (_sentence_of(each, paragraph.context, spans) for each in answers)
                sentence = next(filter(None, sentences), "")
                task = Task(
                    id=asked.id or f"q{len(found.tasks) + 1}",
                    type="text",
                    origin="brought",
                    question=flat(asked.question),
                    answer=tuple(dict.fromkeys(flat(each.text) for each in answers)),
                    cluster="",
                    evidence=(sentence,) if sentence else (),
                    store=document.name,
                )
                if task.id in found.paragraphs:
                    raise CtxbenchError(
                        f"{path}: the id {task.id!r} is used twice. Give each question its own."
                    )
                found.tasks.append(task)
                found.paragraphs[task.id] = number
                unplaced += [task.id] if answers and not sentence else []
    if unplaced:
        found.warnings.append(
            f"{path}: these answers have no place in their paragraph, so no evidence: {some(unplaced)}."
        )
    return found


def _listed_task(key: str, document: str, asked: str, answers: Sequence[str]) -> Task | None:
    """None where those who answered a closed question disagree."""
    question, *rest = _OPTION.split(asked)
    task = Task(
        id=key, type="open", question=flat(asked), answer=(), cluster="", store=document, origin="brought"
    )
    letters = "".join(rest[::2])
    if len(letters) > 1 and ascii_uppercase.startswith(letters):
        picked = {found[1] if (found := re.match(r"\(?([A-Z])(?:\)|$)", each)) else "?" for each in answers}
        if len(picked) > 1 or not picked <= set(letters):
            return None
        choices = tuple(map(flat, rest[1::2]))
        return task.replace(type="choice", question=flat(question), choices=choices, answer=tuple(picked))
    truths = {_TRUTH.get(each.casefold().rstrip(".")) for each in answers}
    if truths >= {"true", "false"}:
        return None
    if None not in truths:
        return task.replace(type="boolean", answer=tuple(truths))
    worded = ("The document does not say." if each.casefold() == "unanswerable" else each for each in answers)
    return task.replace(answer=tuple(dict.fromkeys(worded)))


def _leval(path: Path) -> Dataset:
    found, unsettled = Dataset(), []
    for document, questions in read_leval(path):
        name = document.name
        for at, (asked, answers) in enumerate(questions.items(), 1):
            if task := _listed_task(f"{name}-q{at}", name, asked, answers):
                found.tasks.append(task)
            else:
                unsettled.append(f"{name}-q{at}")
    if unsettled:
        found.warnings.append(f"{path}: these have no one answer, and are left out: {some(unsettled)}.")
    return found


def read_dataset(path: Path) -> Dataset:
    return _squad(path) if is_squad(path) else _leval(path)
