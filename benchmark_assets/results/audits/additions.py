"""What harnesses added to the prompts, indexed so that much text can be looked for in it at once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

RUN = 8

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_ESCAPE = re.compile(r"\\[nrt]")


def words_of(text: str) -> list[str]:
    """Splits text into words. Chinese and Japanese have no spaces, so each character stands for one."""
    return _WORD.findall(_ESCAPE.sub(" ", text).casefold())


def worded(text: str) -> str:
    """A text's words between spaces, so that `worded(a) in worded(b)` matches whole words only."""
    return f" {' '.join(words_of(text))} "


@dataclass(slots=True)
class Line:
    """An added line. `holders` are the attempts that sent it, and `since` is when the first one ended."""

    words: str
    since: str
    holders: list[int] = field(default_factory=list)


class AddedLines:
    """An index of the lines that harnesses added. Each is kept once, however many attempts sent it."""

    def __init__(self) -> None:
        self._lines: dict[str, Line] = {}
        self._runs: dict[int, dict[int, list[Line]]] = {}

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, holder: int, ended: str, lines: Iterable[str]) -> None:
        for text in lines:
            line = self._lines.get(text) or self._lines.setdefault(text, Line(worded(text), ended))
            line.since = min(line.since, ended)
            line.holders.append(holder)

    def _index(self, length: int) -> dict[int, list[Line]]:
        if length not in self._runs:
            runs = self._runs[length] = defaultdict(list)
            for line in self._lines.values():
                words = line.words.split()
                for run in {hash(tuple(words[at : at + length])) for at in range(len(words) - length + 1)}:
                    runs[run].append(line)
        return self._runs[length]

    def holding(self, words: list[str]) -> Iterator[Line]:
        """The lines that hold a run of words. Call it only once all lines are added."""
        length = RUN if len(words) >= RUN else min(len(words), 3)
        for line in self._index(length).get(hash(tuple(words[:length])), ()):
            if f" {' '.join(words)} " in line.words:
                yield line
