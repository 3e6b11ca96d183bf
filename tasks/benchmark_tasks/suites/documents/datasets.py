"""Files that hold documents with their questions: SQuAD's layout, and L-Eval's for QASPER and QuALITY."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.documents.document import Block, Document, flat, outlined
from benchmark_tasks.data.readers.documents.lines import WIDEST_WRAP, read_plain
from benchmark_tasks.data.readers.documents.sentences import sentence_spans
from benchmark_tasks.data.text import read_text
from benchmark_tasks.suites.task import Task

MAX_MEGABYTES = 128
_OPTION = re.compile(r"\n *\(([A-Z])\)")
_TRUTH = {"yes": "true", "no": "false"}


@dataclass
class Dataset:
    """A task's `store` is its document. Its `evidence` is quoted, from the paragraph in `paragraphs`."""

    documents: list[Document] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    paragraphs: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class _Layout(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Answer(_Layout):
    text: str
    answer_start: int = -1


class _Question(_Layout):
    id: str = ""
    question: str
    answers: list[_Answer]
    is_impossible: bool = False


class _Paragraph(_Layout):
    context: str
    qas: list[_Question] = []


class _Article(_Layout):
    title: str = ""
    paragraphs: list[_Paragraph]


class _Squad(_Layout):
    data: list[_Article]


class _Row(_Layout):
    input: str
    instructions: list[str]
    outputs: list[str]


Layout = TypeVar("Layout", bound=_Layout)


def _parsed(layout: type[Layout], text: str, place: str, cure: str) -> Layout:
    try:
        return layout.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        if "recursion limit" in first["msg"]:
            raise CtxbenchError(f"{place} is nested deeper than the limit of 200 levels. {cure}") from None
        where = f", at {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        raise CtxbenchError(f"{place}{where}: {first['msg']}. {cure}") from None


def _sentence_of(answer: _Answer, context: str, spans: Sequence[tuple[int, int]]) -> str:
    """Offsets are often a little off, so the answer's nearest occurrence is taken."""
    starts = [found.start() for found in re.finditer(f"(?={re.escape(answer.text.strip())})", context)]
    if not starts or (answer.answer_start < 0 and len(starts) > 1):
        return ""
    start = min(starts, key=lambda at: abs(at - answer.answer_start))
    held = [span for span in spans if span[0] < start + len(answer.text.strip()) and span[1] > start]
    return context[held[0][0] : held[-1][1]]


def _squad(path: Path, text: str) -> Dataset:
    squad = _parsed(_Squad, text, str(path), "SQuAD's layout is data > paragraphs > context and qas.")
    found, uses, unplaced = Dataset(), Counter[str](), []
    for article in squad.data:
        title = flat(article.title.replace("_", " "))
        name = flat(article.title) or path.stem
        uses[name] += 1
        name += f" ({uses[name]})" if uses[name] > 1 else ""
        blocks = [Block(flat(each.context), at) for at, each in enumerate(article.paragraphs, 1)]
        found.documents.append(Document(name, title, "paragraph", blocks))
        for number, paragraph in enumerate(article.paragraphs, 1):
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
                    store=name,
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
        return task.model_copy(
            update={"type": "choice", "question": flat(question), "choices": choices, "answer": tuple(picked)}
        )
    truths = {_TRUTH.get(each.casefold().rstrip(".")) for each in answers}
    if truths >= {"true", "false"}:
        return None
    if None not in truths:
        return task.model_copy(update={"type": "boolean", "answer": tuple(truths)})
    worded = ("The document does not say." if each.casefold() == "unanswerable" else each for each in answers)
    return task.model_copy(update={"answer": tuple(dict.fromkeys(worded))})


def _rows(path: Path, text: str) -> Iterator[_Row]:
    cure = "Each line needs `input`, and one of `outputs` for each of `instructions`."
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            row = _parsed(_Row, line, f"{path}, line {number}", cure)
            if len(row.instructions) != len(row.outputs) or not all(map(str.strip, row.outputs)):
                raise CtxbenchError(f"{path}, line {number}: a question has no answer. {cure}")
            yield row


def _listed(path: Path, text: str) -> Dataset:
    """A text can come twice, and a question once for each person who answered it. Both are merged."""
    texts: dict[str, dict[str, list[str]]] = {}
    for row in _rows(path, text):
        questions = texts.setdefault(row.input, {})
        for asked, answer in zip(row.instructions, row.outputs, strict=True):
            questions.setdefault(asked.strip(), []).append(flat(answer))
    found, unsettled = Dataset(), []
    for number, (content, questions) in enumerate(texts.items(), 1):
        name = f"{path.stem}-{number}"
        # QASPER has a paragraph or a heading on each line. QuALITY breaks its lines anywhere.
        unwrapped = len(content) > WIDEST_WRAP * content.count("\n")
        title, blocks = outlined(read_plain(content, guess=unwrapped))
        found.documents.append(Document(name, title, "line", blocks))
        for at, (asked, answers) in enumerate(questions.items(), 1):
            if task := _listed_task(f"{name}-q{at}", name, asked, answers):
                found.tasks.append(task)
            else:
                unsettled.append(f"{name}-q{at}")
    if unsettled:
        found.warnings.append(f"{path}: these have no one answer, and are left out: {some(unsettled)}.")
    return found


def read_dataset(path: Path) -> Dataset:
    text = read_text(path, MAX_MEGABYTES)
    return _squad(path, text) if path.suffix.casefold() == ".json" else _listed(path, text)
