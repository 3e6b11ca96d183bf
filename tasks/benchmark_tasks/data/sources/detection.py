"""Tells the kind of data that comes with no study. A reader is loaded only for what may be its format."""

import json
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from benchmark_tasks.data.readers.turn_header import turn_header
from benchmark_tasks.data.rows import column_name

ANSWER_KEYS = ("answer", "answers", "expected_answer", "correct_answer", "ground_truth")

_FILE_NAME = re.compile(
    r"[^\n:]*\.(?:csv|tsv|xlsx?|ods|parquet|jsonl?|sqlite3?|db|md|txt|html?|pdf|docx)", re.I
)
_LINES_LOOKED_AT = 20


def posix_name(given: str) -> str:
    return PurePosixPath(given.replace("\\", "/")).as_posix()


def _files_named(path: Path) -> list[Path]:
    """The files that a question set's first lines name, or none if the path is no question set.

    A table may have the columns `question` and `answers` too. In a set, `data` names a file.
    """
    if path.suffix.casefold() not in (".jsonl", ".ndjson") or not path.is_file():
        return []
    named = []
    with path.open("rb") as file:
        for line in islice(iter(lambda: file.readline(2**20), b""), _LINES_LOOKED_AT):
            with suppress(ValueError, RecursionError, AttributeError, OSError):
                row = {column_name(key): value for key, value in json.loads(line).items()}
                data = row.get("data") if "question" in row and row.keys() & ANSWER_KEYS else None
                if (
                    isinstance(data, str)
                    and data.strip("./")
                    and (_FILE_NAME.fullmatch(data) or (path.parent / data).exists())
                ):
                    named.append(path.parent / posix_name(data))
    return named


def is_question_set(data: object) -> bool:
    """Whether this is an index of other files, with questions on them, and so not data itself."""
    return isinstance(data, Path) and bool(_files_named(data))


def _is_plain_table(path: Path) -> bool:
    """Whether the file is delimited text that cannot be a chat."""
    if path.suffix.casefold() in (".csv", ".tsv", ".tab"):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            return not turn_header(file.read(2**20))
    return False


def kind_of(data: Path) -> str:
    """The kind of the data or, for a question set, of the files that it names."""
    if _is_plain_table(data):
        return "records"
    from benchmark_tasks.data.readers.chats.reading import is_conversations
    from benchmark_tasks.data.readers.documents.reading import FORMATS, is_documents

    if files := _files_named(data):
        file = next(filter(Path.exists, files), None)
        return "documents" if (is_documents(file) if file else files[0].suffix in FORMATS) else "records"
    if is_conversations(data):
        return "conversations"
    return "documents" if data.exists() and is_documents(data) else "records"
