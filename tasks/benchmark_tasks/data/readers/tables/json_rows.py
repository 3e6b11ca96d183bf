"""JSON and JSON Lines. Nested objects become columns such as `address_city`, and numbers stay as spelt."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.labels import label
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import (
    MAX_MEGABYTES,
    Table,
    distinct_labels,
    looks_grouped,
    refuse_oversize,
)
from benchmark_tasks.data.text import read_text

MAX_DEPTH = 20

_label = lru_cache(maxsize=4096)(label)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


def _too_deep(where: str) -> CtxbenchError:
    return CtxbenchError(f"{where} is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")


class _Number(str):
    """A number as it was spelt."""


def _number(spelt: str) -> str:
    """With a sign in its exponent, 1e5 is not taken for a code."""
    return _Number(spelt if "e" not in spelt.lower() else repr(float(spelt)))


def _constant(spelt: str) -> str | None:
    return None if spelt == "NaN" else spelt


def _fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "it is empty"
    if rest.startswith(("```", "//", "/*", "#")):
        return f"it has a {'Markdown fence' if rest[0] == '`' else 'comment'}. Remove it"
    if (before.endswith(",") and rest.startswith(("]", "}"))) or "trailing comma" in error.msg:
        return "a comma stands before the closing bracket. Remove it"
    return f"{error.msg}, at {rest[:20]!r}. Correct it" if rest.strip() else "it ends too soon"


_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=_number, parse_constant=_constant, object_pairs_hook=_object
)


def parsed_json(text: str, where: str, line: int | None = None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise CtxbenchError(
            f"{where}, line {line or error.lineno}, column {error.colno}: not valid JSON: {_fault(error)}."
        ) from None
    except ValueError as key:
        place = f"{where}, line {line}" if line else where
        raise CtxbenchError(f"{place}: an object has the key `{key}` twice. Remove one.") from None
    except RecursionError:
        raise _too_deep(where) from None


def cell_text(value: Any, where: str, depth: int = 0) -> str:
    """A value as one cell. Refuses one that is nested past the limit."""
    if depth > MAX_DEPTH:
        raise _too_deep(where)
    if isinstance(value, list | tuple):
        return ", ".join(filter(None, (cell_text(item, where, depth + 1) for item in value)))
    if isinstance(value, dict):
        pairs = (f"{key}: {cell_text(item, where, depth + 1)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or isinstance(value, bytes) or value != value:
        return ""
    # JSON can spell half a character, which no file can hold.
    return str(value).encode(errors="replace").decode()


def _flat(
    row: dict[str, Any], where: str, prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _flat(value, where, f"{prefix}{key}.", depth + 1)
        else:
            yield cell_text(prefix + key, where), cell_text(value, where, depth), value


def table_of_objects(objects: Iterable[tuple[str, Any]], where: str, title: str) -> Table:
    """Makes a table of objects. `objects` has each row's place, and its values by key."""
    columns: dict[str, str] = {}
    rows, places, texts = [], [], set()
    for place, found in objects:
        if found is not None and not isinstance(found, dict):
            cell_text(found, where)  # Where it is too deep, that is the fault to name.
            raise CtxbenchError(
                f'{where}, {place}: a row must be an object, such as {{"id": 1}}. Correct it.'
            )
        row: dict[str, str] = {}
        for key, cell, value in _flat(found or {}, where):
            if looks_grouped(value):
                texts.add(cell)
            name = _label(key) or "unnamed"
            # `_id` and `id` are two keys.
            if name in row:
                name = key if key != name else f"{name}_2"
                name = f"{_label(name)}_2" if _label(name) in row else name
            columns.setdefault(name, key)
            row[name] = cell
        if any(row.values()):
            rows.append(row)
            places.append(place)
            refuse_oversize(len(rows), len(columns), where)
    empty = dict.fromkeys(columns, "")
    rows = [empty | row for row in rows]
    return Table(where, title, tuple(columns), rows, places, texts=texts, headings=columns)


def _as_rows(value: Any) -> list[Any] | None:
    """A list of objects, an object of objects by ID, an object of columns, or `columns` beside `data`."""
    if isinstance(value, list):
        return value if not value or any(isinstance(item, dict) for item in value) else None
    if not isinstance(value, dict) or len(value) < 2:
        return None
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(name, str) for name in names):
        labels = distinct_labels(names)
        if all(isinstance(cells, list) and len(cells) == len(names) for cells in data):
            return [dict(zip(labels, cells, strict=True)) for cells in data]
    inner = list(value.values())
    if all(isinstance(item, dict) and item for item in inner):
        if all(item.keys() == inner[0].keys() for item in inner) and all(map(str.isdecimal, inner[0])):
            return [{column: cells[at] for column, cells in value.items()} for at in inner[0]]
        if all(len(item.keys() & inner[0].keys()) * 2 > len(inner[0]) for item in inner):
            return [item if "id" in item else {"id": key, **item} for key, item in value.items()]
    lists = all(isinstance(item, list) and len(item) == len(inner[0]) > 0 for item in inner)
    if lists and not any(isinstance(item[0], dict) for item in inner):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*inner, strict=True)]
    return None


def _lists(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    if (rows := _as_rows(value)) is not None:
        yield ".".join(path), rows
    elif isinstance(value, dict) and len(path) < MAX_DEPTH:
        for key, inner in value.items():
            yield from _lists(inner, (*path, key))


def _at(value: Any, path: str) -> Any:
    while path:
        step, _, rest = (path, "", "") if isinstance(value, dict) and path in value else path.partition(".")
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
        path = rest
    return value


def table_of_json(text: str, rows: str | None, where: str, title: str) -> Table:
    """Reads JSON as a table.

    `rows` is a dotted path to the list of rows. Without one, it is the longest list.
    """
    document = parsed_json(text, where)
    notes = {}
    if rows:
        value = _at(document, rows)
        found = _as_rows(value)
        if found is None and isinstance(value, dict):
            found = [value]
        if found is None:
            paths = some(path or "the top level" for path, _ in _lists(document))
            cure = f"There are rows at {paths}: correct `rows`" if paths else "Check `rows` and the data"
            raise CtxbenchError(f"{where} has no list of objects at `{rows}`. {cure}.")
    else:
        lists = dict(_lists(document))
        if not lists:
            cell_text(document, where)  # Where it is too deep, that is the fault to name.
            raise CtxbenchError(f'{where} holds no rows. It needs a list of objects, such as [{{"id": 1}}].')
        rows = max(lists, key=lambda path: len(lists[path]))
        found = lists.pop(rows)
        if lists:
            notes["rows"] = f"Read the longest list, `{rows}`. For {some(lists)}, set `rows`."
    named = f"{rows} {title}" if notes else f"{title} {rows}".strip()
    table = table_of_objects(((f"item {at}", row) for at, row in enumerate(found, 1)), where, named)
    return replace(table, provenance=notes)


def table_of_json_file(path: Path, settings: TableSettings) -> Table:
    text, where = read_text(path, MAX_MEGABYTES, settings.encoding), str(path)
    # Either name is given to either form.
    one_a_line = re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text)
    if one_a_line or (path.suffix.lower() != ".json" and not text.lstrip().startswith("[")):
        lines = ((at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip())
        objects = ((f"line {at}", parsed_json(line, where, at)) for at, line in lines)
        return table_of_objects(objects, where, path.stem)
    return table_of_json(text, settings.rows, where, path.stem)
