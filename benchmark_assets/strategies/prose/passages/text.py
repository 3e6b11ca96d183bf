"""Cuts passages into sentences and rows, and tells which lean on others."""

import re
from collections.abc import Iterator

from benchmark_tasks.data.sentences import sentence_spans

Span = tuple[int, int]

_LEANING = re.compile(
    r"\W*(?:[^,.]{1,40}, )?(?:it|its|they|their|he|his|she|her|this|these|that|those|such|both|there"
    r"|the (?:former|latter|same))\b(?! (?:is|are|was|were) (?:a|an|no|two|three|many|several)\b)"
    r"|\W*(?:then|however|otherwise|instead|if so|if not)\b",
    re.I,
)
_ITEM = re.compile(r"\s*(?:[-*+•◦▪‣●–]|\(?(?:\d{1,2}|[a-z])[.)]) ")
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞΑ-ΩА-Я][\w'’-]*"
_NAME = re.compile(rf"(?<!\w){_CAPITALISED}(?: {_CAPITALISED})*")


def sentences(text: str) -> Iterator[Span]:
    """Where each sentence or table row starts and ends. None goes past the end of its line."""
    for line in re.finditer(r"\S.*", text):
        for start, end in [(0, len(line[0]))] if is_row(line[0]) else sentence_spans(line[0]):
            yield line.start() + start, line.start() + start + len(line[0][start:end].rstrip())


def names(text: str) -> list[str]:
    """Each run of capitalised words."""
    return _NAME.findall(text)


def leans_back(sentence: str) -> bool:
    """Whether it cannot be understood without the one before."""
    return bool(_LEANING.match(sentence))


def is_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def is_row(line: str) -> bool:
    return " | " in line
