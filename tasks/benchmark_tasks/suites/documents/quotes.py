"""Finds a quotation among passages, however it was copied."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, groupby, pairwise

from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.readers.documents.document import PATH_MARK
from benchmark_tasks.data.record import Record

# Quotation marks, bullets and Markdown's marks come and go in copying.
_MARKS = set("\"'`\xb4\u2018’\u201a\u201b“”„‟«»^*_|\\[]#•◦▪‣●")
_DASHES = "\u2010\u2011\u2012–—−"
# So do a link's address, and any dash but one before a digit, which may be a sign.
_LOOSE = re.compile(rf"(?<=\])\([^()\s]{{1,500}}\)|[-{_DASHES}](?!\d)")
# A place within a word or a number. `5 bar` is no quotation of `15 bar`, `1.5 bar` or `-5 bar`.
_INSIDE = re.compile(r"(?<=[A-Za-zÀ-ɏͰ-ӿ])[A-Za-zÀ-ɏͰ-ӿ]|(?<=\d)\d|(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=\s[-−])\d")


@dataclass(frozen=True)
class Located:
    """For each passage that holds a part of the quote: its ID, and that part as the passage shows it."""

    document: str
    evidence: tuple[str, ...]
    quotes: tuple[str, ...]


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char in _MARKS or char.isspace() or unicodedata.category(char) == "Cf":
            self[code] = ""
        else:
            self[code] = "-" if char in _DASHES else unicodedata.normalize("NFKD", char).casefold()
        return self[code]


_FOLDED = _Folded()


def _blanked(text: str) -> str:
    return _LOOSE.sub(lambda found: " " * len(found[0]), text)


def _key(text: str) -> str:
    return _blanked(text).translate(_FOLDED)


@lru_cache(maxsize=8)
def _offsets(text: str, start: int) -> list[int]:
    """Where each character of a passage falls in its document's key, and where the last one ends."""
    return list(accumulate((len(_FOLDED[ord(char)]) for char in _blanked(text)), initial=start))


class _Run:
    """One document's passages as a single text."""

    def __init__(self, records: Sequence[Record], texts: Sequence[str]) -> None:
        self._records, self._texts = records, texts
        keys = [_key(text) for text in texts]
        self._starts = [0, *accumulate(map(len, keys))]
        self._key = "".join(keys)

    def _located(self, start: int, end: int) -> Located | None:
        parts = {}
        for at in range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)):
            text = self._texts[at]
            ends = _offsets(text, self._starts[at])
            if ends[0] == ends[-1]:
                continue
            first = bisect_right(ends, max(start, ends[0])) - 1
            last = bisect_right(ends, min(end, ends[-1]) - 1)
            if _INSIDE.match(text, first) or _INSIDE.match(text, last):
                return None
            parts[self._records[at].id] = text[first:last]
        return Located(self._records[0].fields["document"], tuple(parts), tuple(parts.values()))

    def find(self, key: str) -> Located | None:
        start = self._key.find(key)
        while start >= 0:
            if found := self._located(start, start + len(key)):
                return found
            start = self._key.find(key, start + 1)
        return None


def _with_headings(records: Sequence[Record]) -> Iterator[str]:
    """As the source reads: each heading once, where its section starts."""
    before: list[str] = []
    for record in records:
        path, text = record.name.split(PATH_MARK), body(record)
        new = PATH_MARK.join(name for at, name in enumerate(path) if path[: at + 1] != before[: at + 1])
        yield f"{new}\n{text}" if new and f"{new}\n{text}" in record.shown else text
        before = path


class Quotes:
    """Built once on passages in reading order. Spacing, case, ligatures and quotation marks are ignored."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._documents = {
            name: list(passages) for name, passages in groupby(records, lambda each: each.fields["document"])
        }
        self._run = cache(self._new_run)

    def _new_run(self, document: str, headed: bool) -> _Run:
        records = self._documents[document]
        return _Run(records, list(_with_headings(records) if headed else map(body, records)))

    def everywhere(self, quote: str, document: str = "") -> list[Located]:
        """Its first place in each document that holds it, or in the one named."""
        key = _key(quote)
        for headed in (False, True) if key else ():
            runs = (self._run(name, headed) for name in ([document] if document else self._documents))
            if places := [found for run in runs if (found := run.find(key))]:
                return places
        return []

    def locate(self, quote: str, document: str = "") -> Located | None:
        return next(iter(self.everywhere(quote, document)), None)

    def nearest(self, quote: str, document: str = "") -> Record:
        """The passage that shares the most words and pairs of words with it."""

        def terms(text: str) -> set[object]:
            words = re.findall(r"\w+", text.casefold())
            return {*words, *pairwise(words)}

        wanted = terms(quote)
        names = [document] if document else self._documents
        passages = (record for name in names for record in self._documents[name])
        return max(passages, key=lambda record: len(wanted & terms(record.shown)))
