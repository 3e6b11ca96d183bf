"""Finds evidence in the texts of a user's retriever, whose chunks, spacing and layout are not ours.

IDs earn nothing. Letter case, accents, spacing, punctuation, HTML tags, Markdown links and JSON escapes do
not count.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from benchmark_assets.runner.answer_delivery import flat_words
from benchmark_assets.runner.layouts import plain, unmarked
from benchmark_assets.runner.turns import answering_sentences
from benchmark_assets.strategies.text.fitting import prose_fields, sentences
from benchmark_tasks.data.dates import moment_readings
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.task import Task

Holders = set[int]  # the places of the texts that hold something, and empty if it did not arrive

_TELLING = 20  # characters. A shorter turn, such as `yes`, is often a part of another
_MOST_WRAPPED = 3  # lines
_LABEL = re.compile(r"""[\s*{"'-]*([^:=|,\n]{1,60}?)["'*]*\s*[:=]""")
_DATE = re.compile(
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d\d?, \d{4})"
    r"(?: \d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?",
    re.I,
)


def _letters(text: str) -> str:
    """Only letters and numbers, so that no spacing or punctuation counts. A number stays whole."""
    words = flat_words(text).split()
    return "".join(f"<{word}>" if word[-1].isdecimal() else re.sub(r"\W", "", word) for word in words)


def _dates(text: str) -> str:
    """The text's dates as we write them, in each way that they can be read."""
    moments = (each for found in _DATE.findall(text) for each in moment_readings(found).values())
    return " and ".join(f"{moment:%Y-%m-%d %H:%M:%S}" for moment in moments)


class _Row(NamedTuple):
    """A line, or several lines of `label: value` with their `labels`."""

    place: int
    words: str
    labels: frozenset[str] | None = None


def _blocks(lines: Iterable[str]) -> Iterator[list[tuple[str, str]]]:
    """Runs of `label: value` lines, each line with its label. A repeated label starts another run.

    A line with no label is the rest of a value or heading that wraps, or else the title of a run.
    """
    block: list[tuple[str, str]] = []
    for line in lines:
        label = _letters(found[1]) if (found := _LABEL.match(line)) else ""
        labels = [each for each, _ in block] or [""]
        if label:
            ends = label == labels[0] or (label in labels and bool(labels[-1]))
        else:
            ends = not (line.strip() and labels[0] and any(labels[-_MOST_WRAPPED:]))
        if ends:
            yield block
            block = []
        block.append((label, line))
    yield block


def _words(text: str) -> str:
    return flat_words(f"{text} and {dates}" if (dates := _dates(text)) else text)


def _rows(place: int, text: str) -> Iterator[_Row]:
    lines = text.split("\n")
    yield from (_Row(place, _words(line)) for line in lines)
    for block in (block for block in _blocks(lines) if len(block) > 1):
        labels = frozenset(label for label, _ in block if label)
        yield _Row(place, _words("\n".join(line for _, line in block)), labels)


def _overlap(line: str, wanted: str, reach: int) -> int:
    """How far a line carries on a match that has come to `reach`. It may repeat what came before."""
    if not reach:
        ends = range(min(len(line), len(wanted)), 0, -1)
        return next((end for end in ends if wanted[end - 1] == line[-1] and line.endswith(wanted[:end])), 0)
    starts = (at for at in range(reach, max(reach - len(line), -1), -1) if wanted[at] == line[0])
    return next((at + len(line) for at in starts if wanted.startswith(line[: len(wanted) - at], at)), 0)


def _spellings(value: str, *others: str) -> set[str]:
    return {words for each in (value, *others) if (words := flat_words(plain(each))).strip()}


def _key(record_id: str) -> str:
    """An ID as the user's file has it, without the kind that we put before it."""
    return record_id.partition(":")[2] or record_id


class Retrieved:
    def __init__(self, texts: Sequence[str]) -> None:
        # A comma may part two cells or group a number's digits, so a text is read both ways.
        self._texts = [(at, each) for at, text in enumerate(texts) for each in {unmarked(text), plain(text)}]
        self._letters = [(at, _letters(text)) for at, text in self._texts]

    @cached_property
    def _lines(self) -> list[tuple[int, str]]:
        lines = ((at, _letters(line)) for at, text in self._texts for line in text.split("\n"))
        return [*self._letters, *lines]

    @cached_property
    def _rows(self) -> list[_Row]:
        return [row for place, text in self._texts for row in _rows(place, text)]

    def quote(self, quote: str) -> Holders:
        """Whole in one text, or in pieces that break only where a text or a line does."""
        if not (wanted := _letters(unmarked(quote))):
            return {at for at, text in self._texts if quote.strip() in text}
        if whole := {at for at, letters in self._letters if wanted in letters}:
            return whole
        holders, reach = Holders(), 0
        while reach < len(wanted):
            onward = ((_overlap(line, wanted, reach), at) for at, line in self._lines if line)
            further, place = max(onward, default=(0, 0))
            if further <= reach:
                return set()
            reach = further
            holders.add(place)
        return holders

    def _all(self, quotes: Sequence[str]) -> Holders:
        found = [self.quote(quote) for quote in quotes if _letters(quote)]
        return Holders().union(*found) if all(found) else set()

    def _prose(self, text: str, task: Task) -> Holders:
        """The sentences that spell out the answer or, if none does, every sentence."""
        answers = () if task.type in ("boolean", "choice") else task.answer
        return self._all(answering_sentences(text, answers) or sentences(text))

    def _turn(self, turn: Record, task: Task) -> Holders:
        said = turn.shown.partition(f"{turn.name}: ")[2]
        if len(_letters(said)) >= _TELLING:
            return self._prose(said, task)
        words, speaker = flat_words(plain(said)), flat_words(turn.name)
        alone = {row.place for row in self._rows if row.words == words}
        # Lines that are labelled with speakers are several turns.
        rows = (row for row in self._rows if _letters(turn.name) not in (row.labels or ()))
        return alone | {row.place for row in rows if words in row.words and speaker in row.words}

    def _row(self, record: Record, task: Task) -> Holders:
        """One row has its name and the cells that the task turns on. Where that is unclear, it has all."""
        prose = [record.fields[label] for label in prose_fields(record)]
        cells = [
            _spellings(cell, record.value(key)) for key, cell in record.fields.items() if cell not in prose
        ]
        cells += [_spellings(_key(key)) for keys in record.refs.values() for key in keys]
        name, key = _spellings(record.name), _spellings(_key(record.id))
        if record.name == f"{record.kind} {_key(record.id)}":  # we made it up, so no other layout has it
            name = key if record.row and _key(record.id) != str(record.row) else set()
        question = flat_words(task.question)
        answers = {words for each in task.answer for words in _spellings(each, _key(each))}
        answering = [
            cell for cell in (*cells, *([key] if record.id in task.answer else [])) if cell & answers
        ]
        asked = [cell for cell in (*cells, name) if any(words in question for words in cell)]
        told = [text for text in prose if answering_sentences(text, task.answer)]
        if asked and (answering or told or name & answers):
            cells, prose = [*answering, *asked], told
        needed = [cell for cell in (name, *cells) if cell]
        labels = [*map(_letters, (*record.fields, *record.refs))] or ["id", "name"]
        holders = {
            row.place
            for row in self._rows
            if (row.labels is None or any(label.endswith(tuple(row.labels)) for label in labels))
            and all(any(words in row.words for words in cell) for cell in needed)
        }
        parts = [*([holders] if needed else []), *(self._prose(text, task) for text in prose)]
        return Holders().union(*parts) if all(parts) else set()

    def record(self, record: Record, task: Task) -> Holders:
        if record.kind == "turn" and record.shown:
            return self._turn(record, task)
        if record.kind == "passage" and record.shown:
            return self._prose(body(record), task)
        return self._row(record, task)
