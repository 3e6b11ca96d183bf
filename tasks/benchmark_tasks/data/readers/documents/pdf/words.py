"""A page's words, with their places. Lengths are in points from the top left, or in ems where they scale."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from math import atan2, cos, degrees, hypot, radians, sin
from statistics import median
from typing import Any

# Kerning leaves less than this between letters, and the tightest setting more between words.
WORD_GAP = 0.15
_SAME_LINE = 0.35
_LETTERS = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"})
# TeX draws an accent on its own, and then the letter under it.
_ACCENTS = dict(
    zip(
        "\xb4`¨\u02c6\u02dcˇ˘˚\xb8¯",
        "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u0304",
        strict=True,
    )
)
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufdff\ufe70-\ufefc]")

Drawn = Mapping[str, Any]
Span = tuple[float, float]


@dataclass(frozen=True)
class Table:
    """A table on a page. `marked` rows at the top are set as a header. A cell keeps its line breaks."""

    rows: list[list[str]]
    marked: int
    columns: list[Span]


@dataclass(slots=True, eq=False)
class Word:
    """A word on a page.

    `base` is its baseline and `order` its turn in the drawing. It may stand for a whole `table`.
    """

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    order: int = 0
    spaced: bool = False  # a space was drawn after it
    table: Table | None = None

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


Words = Sequence[Word]


@lru_cache(256)
def _is_bold(font: str) -> bool:
    return bool(re.search(r"(?i:bold|black|heavy|demi)|CMBX|SFBX|-Medi$|-Bd", font))


def _letter(char: Drawn, angle: int, order: int) -> Word:
    """Turned, so that it reads from left to right."""
    x, y = char["matrix"][4], char["top"] + char["y1"] - char["matrix"][5]
    text = "\ufffd" if char["text"].startswith("(cid:") else char["text"].translate(_LETTERS)
    if not angle:
        left, width, size = char["x0"], char["width"], char["height"]
        # The matrix leaves out a rise, which lifts the whole letter above the baseline.
        base = char["bottom"] - size * 0.2 if not -0.1 * size < char["bottom"] - y < size * 1.2 else y
    else:
        along, up = cos(radians(angle)), sin(radians(angle))
        left, base = x * along - y * up, x * up + y * along
        width = char["adv"] * hypot(*char["matrix"][:2])
        size = (char["width"] + char["height"]) / (abs(along) + abs(up)) - width
    return Word(text, left, left + width, base, size, _is_bold(str(char["fontname"])), order)


def _resized(letters: Words) -> None:
    """A bitmap font states a size that has nothing to do with its letters."""
    widths = defaultdict(list)
    for letter in letters:
        widths[round(letter.size, 2)].append(letter.right - letter.left)
    usual = {size: median(each) for size, each in widths.items()}
    for letter in letters:
        size = round(letter.size, 2)
        letter.size = max(round(usual[size] * 2 if usual[size] > size * 2 else size, 1), 0.1)


def _tracked(letters: Words) -> set[Word]:
    """The letters of spaced-out text that follow another at its even distance."""
    steps = ((round((b.left - a.right) / a.size * 50), b) for a, b in pairwise(letters))
    found: set[Word] = set()
    for step, group in groupby(steps, lambda each: each[0]):
        if WORD_GAP - 0.02 <= step / 50 < 0.45 and len(run := [letter for _, letter in group]) > 2:
            found.update(run if step / 50 < 0.22 or any(each.text.isalpha() for each in run) else ())
    return found


def _joined(letters: Words) -> Iterator[Word]:
    word, last, tracked = None, None, _tracked(letters)
    for letter in letters:
        if not letter.text.strip():
            if word:
                word.spaced = True
            continue
        if word and last and abs(letter.base - word.base) < word.size * _SAME_LINE:
            shared = min(last.right, letter.right) - max(last.left, letter.left)
            over = shared > 0.7 * min(last.right - last.left, letter.right - letter.left) > 0
            if over and letter.text == last.text:  # drawn twice, to look bold
                continue
            if over and (last.text in _ACCENTS or letter.text in _ACCENTS):
                accent, under = (last, letter) if last.text in _ACCENTS else (letter, last)
                plain = under.text.replace("\u0131", "i") + _ACCENTS[accent.text]
                word.text = word.text[: -len(last.text)] + unicodedata.normalize("NFC", plain)
                word.right, word.base = max(word.right, letter.right), under.base
                continue
            level = letter.size == word.size and abs(letter.base - word.base) < word.size * 0.1
            gap = (letter.left - word.right) / word.size
            if level and not word.spaced and (-0.4 < gap < WORD_GAP or letter in tracked):
                word.text, word.right = word.text + letter.text, max(word.right, letter.right)
                word.bold, last = word.bold and letter.bold, letter
                continue
        if word:
            yield word
        word, last = replace(letter), letter
    if word:
        yield word


def words_of(chars: Sequence[Drawn]) -> dict[int, list[Word]]:
    """The words that run in each direction, by its angle."""
    letters = defaultdict(list)
    for order, char in enumerate(chars):
        angle = round(degrees(atan2(char["matrix"][1], char["matrix"][0]))) % 360
        if abs((angle + 45) % 90 - 45) < 3:  # the text layer of a scan lies a little askew
            angle = round(angle / 90) * 90 % 360
        letters[angle].append(_letter(char, angle, order))
    for each in letters.values():
        _resized(each)
    return {angle: list(_joined(each)) for angle, each in letters.items()}


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    """Groups words into lines. From the top down, each from left to right. A table is a line of its own."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda each: each.base):
        first = lines[-1][0] if lines else None
        near = first and word.base - first.base <= min(word.size, first.size) * _SAME_LINE
        if first and near and not (word.table or first.table):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda each: each.left) for line in lines]


def glued(words: Words) -> Iterator[Word]:
    """Joins the parts of a word that were drawn apart, and drops a word that was drawn twice."""
    for word, *rest in lines_of(words):
        for other in rest:
            if other.text == word.text and other.left - word.left < word.size * WORD_GAP:
                continue
            gap = (other.left - word.right) / max(word.size, other.size)
            if -0.2 < gap < WORD_GAP and not word.spaced:
                if other.size > word.size:
                    word.size, word.base = other.size, other.base
                word.text, word.right, word.spaced = word.text + other.text, other.right, other.spaced
            else:
                yield word
                word = other
        yield word


def text_of(words: Words) -> str:
    """Words that stand side by side, in the order in which they are read."""
    text = " ".join(word.text for word in words)
    if not (count := len(_RIGHT_TO_LEFT.findall(text))):
        return text
    runs = []
    for backward, run in groupby(text.split(" "), lambda each: bool(_RIGHT_TO_LEFT.search(each))):
        shown = " ".join(run)
        runs.append(re.sub(r"\d[\d.,]*\d", lambda found: found[0][::-1], shown[::-1]) if backward else shown)
    return " ".join(reversed(runs) if count * 2 > sum(map(str.isalpha, text)) else runs)
