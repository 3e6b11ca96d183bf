"""A table of turns, as CSV or TSV: a row for each, with the usual column names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import ClassVar

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats import fields
from benchmark_tasks.data.readers.chats.export import Export, File
from benchmark_tasks.data.readers.chats.items import lines
from benchmark_tasks.data.readers.chats.said import Said
from benchmark_tasks.data.readers.turn_header import turn_header
from benchmark_tasks.data.rows import read_rows

SUFFIX = re.compile(r"\.(csv|tsv|tab|txt)(\.gz)?$", re.I)


def _rows(file: File, header: dict[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    keys = {column: key for key, column in header.items()}
    for line, row in read_rows(lines(file), list(keys), file.path):
        yield f"{file.path}, line {line}", {keys[name]: row[name] for name in row if name in keys}


class TurnTable:
    in_order: ClassVar[bool] = False

    def accepts(self, export: Export) -> bool:
        if not (
            export.single
            and SUFFIX.search(export.path.name)
            and (header := turn_header(export.single.head()))
        ):
            return False
        rows = []
        with suppress(CtxbenchError):  # the rows above a faulty one decide whose fault it is to report
            for _, row in islice(_rows(export.single, header), fields.ROWS_LOOKED_AT):
                rows.append(row)
        return fields.are_turns(rows)

    def read(self, export: Export) -> Iterator[Said]:
        [file] = export.files.values()
        if not (header := turn_header(file.head())):
            raise CtxbenchError(
                f"{file.path} is no chat export, and has no header with a speaker and a text. "
                "Name those columns `speaker` and `text`."
            )
        if others := fields.other_columns(header):
            unread = some(header[key] for key in others)
            export.warnings.append(f"{file.path}: these columns are not read: {unread}.")
        for place, row in _rows(file, header):
            if exchange := fields.messages_in(row):
                around = fields.turn_of(row | exchange[0] | {"speaker": "user"}, place)
                yield from (replace(around, speaker=each["role"], text=each["content"]) for each in exchange)
            else:
                yield fields.turn_of(row, place)
