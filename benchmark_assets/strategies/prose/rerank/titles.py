"""The sections of a store by title and by number, so that a text that names one can be followed to it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmark_assets.strategies.text.words import terms, words
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.readers.documents.document import PATH_MARK
from benchmark_tasks.data.record import Record, Store

_FILE = "titles.json"
_LONGEST = 10  # words
_MOST_NAMESAKES = 8  # a title that more sections share, such as "Introduction", points to none of them

_PART = r"(?:section|chapter|appendix|annex|clause|article|part|schedule|§)\s*"
_NUMBER = r"(\d+(?:\.\d+)*|(?-i:[A-Z](?:\.\d+)*|[IVX]+))\b"
_NUMBERED = re.compile(rf"(?:{_PART}|(?=\d{{1,2}}[. ]))" + _NUMBER + r"[.:)]?\s*", re.I)
_REFERENCE = re.compile(rf"(?<!\w){_PART}{_NUMBER}", re.I)
_QUALIFIER = re.compile(r"\s*\([^()]*\)$|, .*")  # as in "Mercury (planet)" and "Perth, Scotland"


def _keys(passage: Record) -> Iterator[str]:
    names = [title := passage.name.rpartition(PATH_MARK)[2], _QUALIFIER.sub("", title)]
    if numbered := _NUMBERED.match(title):
        yield f"{passage.fields['document']}§{numbered[1]}"
        names.append(title[numbered.end() :])
    yield from (" ".join(words(name)) for name in names if terms(name))


def build(store: Store, folder: Path) -> None:
    sections, openings, start = defaultdict(list), defaultdict(set), 0
    for _, group in groupby(store.records(), lambda each: (each.fields["document"], each.name)):
        first, *rest = group
        for key in set(_keys(first)):
            sections[key].append((start, start + 1 + len(rest)))
            openings[key].add(hash(body(first)))  # copies of a section are one namesake
        start += 1 + len(rest)
    telling = {key: spans for key, spans in sections.items() if len(openings[key]) <= _MOST_NAMESAKES}
    (folder / _FILE).write_text(json.dumps(telling, sort_keys=True))


class Titles:
    """A section is given as the slice of the store's passages that it spans."""

    def __init__(self, folder: Path) -> None:
        self._sections: dict[str, list[list[int]]] = json.loads((folder / _FILE).read_bytes())

    def named(self, text: str) -> Iterator[tuple[str, slice]]:
        """Each title in the text, with its section. One that is within a longer title does not count."""
        said, reached = words(text), 0
        for start in range(len(said)):
            for end in range(min(start + _LONGEST, len(said)), max(start, reached), -1):
                if (title := " ".join(said[start:end])) in self._sections:
                    yield from ((title, slice(*span)) for span in self._sections[title])
                    reached = end
                    break

    def referred_to(self, text: str, document: str) -> Iterator[slice]:
        """The document's sections that the text gives by number, as in "see section 4.2"."""
        for number in _REFERENCE.findall(text):
            yield from (slice(*span) for span in self._sections.get(f"{document}§{number}", ()))
