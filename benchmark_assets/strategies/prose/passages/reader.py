"""Reads passages as sentences. A section goes on from one passage to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from benchmark_assets.strategies.prose.passages.index import Index
from benchmark_assets.strategies.prose.passages.text import is_item, is_row, leans_back, sentences
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens

# What a sentence is taken to cost beyond its own tokens: its share of headings and of support.
OVERHEAD = 10
_MOST_BACK = 2
_LONGEST_LIST = 40


@dataclass(frozen=True, order=True)
class Sentence:
    """They sort in reading order. `start` is in the passage's body. `listed` means in an item of a list."""

    passage: int
    at: int
    start: int = field(compare=False)
    text: str = field(compare=False)
    terms: tuple[str, ...] = field(compare=False)
    tokens: int = field(compare=False)
    listed: bool = field(compare=False)
    leans_back: bool = field(compare=False)


@dataclass(frozen=True)
class Passage:
    """`heading` is what the passage shows above its body: its headings, and the header of its table."""

    record: Record
    heading: str
    heading_terms: tuple[str, ...]
    body: str
    sentences: tuple[Sentence, ...]


def _read(record: Record, place: int) -> Passage:
    text, found = body(record), []
    for at, (start, end) in enumerate(sentences(text)):
        said = text[start:end]
        listed = is_item(text[text.rfind("\n", 0, start) + 1 : end])
        found.append(
            Sentence(place, at, start, said, tuple(terms(said)), count_tokens(said), listed, leans_back(said))
        )
    heading = record.shown.removesuffix(text).strip()
    return Passage(record, heading, tuple(terms(f"{record.name}\n{heading}")), text, tuple(found))


class Passages:
    """A store's passages, each cut into sentences when it is first needed."""

    def __init__(self, index: Index) -> None:
        self._size = index.size
        self.passage = lru_cache(1024)(lambda place: _read(index.record(place), place))
        self.continued = lru_cache(2048)(self._continued)

    def _continued(self, place: int, step: int) -> int | None:
        """The passage before or after, if it is of the same section."""
        if not 0 <= place + step < self._size:
            return None
        one, other = (self.passage(each).record for each in (place, place + step))
        same = (one.name, one.fields.get("document")) == (other.name, other.fields.get("document"))
        return place + step if same else None

    def beside(self, sentence: Sentence, step: int) -> Sentence | None:
        own = self.passage(sentence.passage).sentences
        if 0 <= sentence.at + step < len(own):
            return own[sentence.at + step]
        place = self.continued(sentence.passage, step)
        others = () if place is None else self.passage(place).sentences
        return others[0 if step > 0 else -1] if others else None

    def _onward(self, sentence: Sentence, step: int, most: int) -> Iterator[Sentence]:
        for _ in range(most):
            if (other := self.beside(sentence, step)) is None:
                return
            yield (sentence := other)

    def support(self, sentence: Sentence) -> Iterator[Sentence]:
        """The sentences without which this one says too little, the most needed first."""
        leaning = sentence
        for earlier in self._onward(sentence, -1, _MOST_BACK):
            if not leaning.leans_back:
                break
            yield (leaning := earlier)
        if is_row(sentence.text):
            yield from self._header(sentence)
        elif sentence.listed:
            above = (each for each in self._onward(sentence, -1, _LONGEST_LIST) if not each.listed)
            if (lead := next(above, None)) and lead.text.endswith(":"):
                yield lead
        if sentence.text.endswith((":", "?")):
            for count, later in enumerate(self._onward(sentence, 1, _LONGEST_LIST)):
                if count and not (later.listed or is_row(later.text)):
                    break
                yield later

    def _header(self, row: Sentence) -> Iterator[Sentence]:
        """A table that began in an earlier passage has its header in this one's heading."""
        passage, top = self.passage(row.passage), row.at
        while top and is_row(passage.sentences[top - 1].text):
            top -= 1
        if top or "columns" not in passage.record.fields:
            yield passage.sentences[top]
