"""Files that hold documents with their questions: SQuAD's layout, and L-Eval's for QASPER and QuALITY."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents.document import Block, Document, flat, outlined
from benchmark_tasks.data.readers.documents.lines import WIDEST_WRAP, read_plain
from benchmark_tasks.data.text import read_text

MAX_MEGABYTES = 128


class _Layout(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Answer(_Layout):
    text: str
    answer_start: int = -1


class _Question(_Layout):
    id: str = ""
    question: str
    answers: list[Answer]
    is_impossible: bool = False


class Paragraph(_Layout):
    context: str
    qas: list[_Question] = []


class _Article(_Layout):
    title: str = ""
    paragraphs: list[Paragraph]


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


def _rows(path: Path, text: str) -> Iterator[_Row]:
    cure = "Each line needs `input`, and one of `outputs` for each of `instructions`."
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            row = _parsed(_Row, line, f"{path}, line {number}", cure)
            if len(row.instructions) != len(row.outputs) or not all(map(str.strip, row.outputs)):
                raise CtxbenchError(f"{path}, line {number}: a question has no answer. {cure}")
            yield row


def read_squad(path: Path) -> Iterator[tuple[Document, list[Paragraph]]]:
    """Each article as a document, with its paragraphs as the file has them."""
    cure, uses = "SQuAD's layout is data > paragraphs > context and qas.", Counter[str]()
    for article in _parsed(_Squad, read_text(path, MAX_MEGABYTES), str(path), cure).data:
        name = flat(article.title) or path.stem
        uses[name] += 1
        name += f" ({uses[name]})" if uses[name] > 1 else ""
        blocks = [Block(flat(each.context), at) for at, each in enumerate(article.paragraphs, 1)]
        yield Document(name, flat(article.title.replace("_", " ")), "paragraph", blocks), article.paragraphs


def read_leval(path: Path) -> Iterator[tuple[Document, dict[str, list[str]]]]:
    """Each text as a document, with its questions' answers. A text or question that comes twice is merged."""
    texts: dict[str, dict[str, list[str]]] = {}
    for row in _rows(path, read_text(path, MAX_MEGABYTES)):
        questions = texts.setdefault(row.input, {})
        for asked, answer in zip(row.instructions, row.outputs, strict=True):
            questions.setdefault(asked.strip(), []).append(flat(answer))
    for number, (content, questions) in enumerate(texts.items(), 1):
        # QASPER has a paragraph or a heading on each line. QuALITY breaks its lines anywhere.
        unwrapped = len(content) > WIDEST_WRAP * content.count("\n")
        title, blocks = outlined(read_plain(content, guess=unwrapped))
        yield Document(f"{path.stem}-{number}", title, "line", blocks), questions


def is_squad(path: Path) -> bool:
    return path.suffix.casefold() == ".json"


def documents_in(path: Path) -> list[Document]:
    return [document for document, _ in (read_squad if is_squad(path) else read_leval)(path)]
