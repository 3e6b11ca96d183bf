"""Reads the texts and IDs out of what a retriever returns. It imports no retrieval library."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from numbers import Integral, Real
from typing import Any, NamedTuple

from benchmark_tasks.data.errors import CtxbenchError, some

MOST_HITS = 10_000
_DEEPEST = 8

_LISTS = ("texts", "results", "documents", "docs", "hits", "matches", "passages", "chunks", "nodes")
_ENVELOPES = (*_LISTS, "items", "points", "result", "data", "output")
_TEXTS = ("text", "page_content", "pageContent", "content", "passage", "chunk", "document", "body", "snippet")
_HOLDERS = ("node", "_source", "payload", "metadata")
_IDS = ("id", "_id", "id_", "doc_id")


class Hit(NamedTuple):
    text: str
    id: str | None = None


def _part(item: object, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


def _first(item: object, names: Iterable[str]) -> Any:
    return next((part for name in names if (part := _part(item, name)) is not None), None)


def _refusal(given: object) -> CtxbenchError:
    what = "nothing" if given is None else f"a value of type {type(given).__name__}"
    if isinstance(given, Mapping):
        what = f"a mapping with the keys {some((str(key)[:40] for key in given), 10) or 'missing'}"
    return CtxbenchError(
        f"The retriever gave {what}, where texts were expected. Return a list of strings, or of mappings "
        "with `text` and `id`. For a service, say where they are with `texts`."
    )


def _of_tuple(parts: tuple[Any, ...], depth: int) -> Hit:
    """A text with its ID or score, in any order. An ID is a whole number, or the string of fewer words."""
    strings = sorted(
        (part for part in parts if isinstance(part, str)), key=lambda part: (len(part.split()), len(part))
    )
    others = [part for part in parts if not isinstance(part, str | Real | None)]
    if len(strings) > 2 or not (strings or others):
        raise _refusal(parts)
    if not strings:
        return _hit(others[0], depth + 1)
    keys = [*strings[:-1], *(str(part) for part in parts if isinstance(part, Integral))]
    return Hit(strings[-1], keys[0] if keys else None)


def _hit(item: object, depth: int = 0) -> Hit:
    if isinstance(item, str | Hit):
        return Hit(item) if isinstance(item, str) else item
    if depth > _DEEPEST:
        raise _refusal(item)
    if (inner := _first(item, (*_TEXTS, *_HOLDERS))) is not None and not isinstance(inner, list):
        hit, key = _hit(inner, depth + 1), _first(item, _IDS)
        key = _part(_part(item, "metadata"), "id") if key is None else key
        return hit if key is None else Hit(hit.text, str(key))
    if isinstance(item, tuple) or (isinstance(item, list) and len(item) == 2):
        return _of_tuple(tuple(item), depth)
    raise _refusal(item)


def _unbatched(given: Any) -> Any:
    """A store that takes several questions at once answers with a list for each."""
    return given[0] if isinstance(given, list) and len(given) == 1 and isinstance(given[0], list) else given


def hits_in(given: object, depth: int = 0) -> Iterator[Hit]:
    """In the retriever's order. It reads no further than its caller does, so a generator may be endless."""
    if isinstance(given, Mapping):
        listed = _first(given, _ENVELOPES)
        if not listed and (error := _first(given, ("error", "errors"))):
            raise CtxbenchError(f"The retriever reported an error: {str(error)[:300]}")
        if listed is not None and not isinstance(listed, str) and depth < _DEEPEST:
            ids = _unbatched(given.get("ids"))
            hits = hits_in(listed if ids is None else _unbatched(listed), depth + 1)
            keys = iter(ids) if isinstance(ids, list) else repeat(None)
            yield from (hit if (key := next(keys, None)) is None else Hit(hit.text, str(key)) for hit in hits)
            return
    if isinstance(given, str | Mapping) or _first(given, _TEXTS) is not None:
        yield _hit(given)
    elif isinstance(given, Iterable) and not isinstance(given, bytes) and not hasattr(given, "columns"):
        for count, item in enumerate(given):
            if count == MOST_HITS:
                raise CtxbenchError(f"The retriever gave over {MOST_HITS:,} texts that hold next to nothing.")
            yield _hit(item)
    else:  # a data frame too, which would yield its headings
        raise _refusal(given)
