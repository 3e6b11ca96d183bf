"""Compares the values of a reply with those of an answer, in any order."""

import re
from collections import Counter
from collections.abc import Sequence

from benchmark_tasks.grading.replies import BULLET
from benchmark_tasks.grading.terms import keys, terms_of
from benchmark_tasks.grading.values import Comparison

_WORDS = r"[;\n|\t]|: | [-–—] | (?:and|&) |[、\uff0c]"
# `1,101` is one number or two, and `Ann Lee` one value or two, so the widest pieces are tried first.
_SEPARATORS = [re.compile(f"({each})") for each in (rf", (?:and )?|{_WORDS}", rf", ?(?:and )?|{_WORDS}| ")]
MOST_PIECES_A_VALUE = 40


def items_of(text: str) -> list[str]:
    return [item for item in re.split(r", (?:and )?|; | and | & ", text) if item.strip()]


def lines_of(text: str) -> list[str]:
    """The lines of a list in free text, without their bullets, a heading or a closing remark."""
    body, _, last = text.rpartition("\n\n")
    if BULLET.search(body) and not (BULLET.search(last) or re.match(r"\W*(?:also|and|or)\b", last, re.I)):
        text = body
    lines = (BULLET.sub("", line).strip() for line in text.split("\n"))
    return [line for line in lines if line and not line.rstrip("*").endswith(":") and "```" not in line]


class _Values:
    def __init__(self, answers: Sequence[str], comparison: Comparison) -> None:
        self._comparison = comparison
        self._by_keys: dict[tuple[str, ...], list[str]] = {}
        for answer in dict.fromkeys(answers):
            self._by_keys.setdefault(keys(terms_of(answer)), []).append(answer)
        self._all = list(dict.fromkeys(answers))

    def named(self, said: str, loosely: bool) -> str | None:
        """The answer that a text is. Answers that differ only in spelling are one."""
        alike = self._by_keys.get(keys(terms_of(said)), [])
        candidates = [*alike, *self._all] if loosely else alike
        return next((each for each in candidates if self._comparison.same(said, each)), None)

    def within(self, item: str, separator: re.Pattern[str], loosely: bool) -> list[str] | None:
        """The answers that an item consists of, such as a row. An answer may hold a separator itself."""
        parts = separator.split(item)
        widest = max(len(separator.split(answer)) for answer in self._all)
        found, at = [], 0
        while at < len(parts):
            label = 2 * (at == 0 and parts[1:2] == [": "])  # as in `Cities: Oslo, Bergen`
            ends = range(min(at + label + widest, len(parts)), at, -2)
            spans = [(end, "".join(parts[at:end])) for end in ends]
            tries = [(end, text, False) for end, text in spans] + [(*each, True) for each in spans if loosely]
            named = ((end, self.named(text, loose)) for end, text, loose in tries)
            end, answer = next((each for each in named if each[1] is not None), (at + 1, None))
            if answer is not None:
                found.append(answer)
            elif parts[at].strip(" .[]"):
                return None
            at = end + 1
        return found


def named_answers(items: Sequence[str], answers: Sequence[str], comparison: Comparison) -> list[str] | None:
    """The answers that the items name, or None if one names anything else."""
    if sum(map(len, items)) > MOST_PIECES_A_VALUE * sum(len(answer) + 10 for answer in answers):
        return None
    values, named = _Values(answers, comparison), list[str]()
    for item in items:
        whole = values.named(item, loosely=False)
        found = [whole] if whole is not None else values.within(item, _SEPARATORS[0], loosely=True)
        if found is None and (whole := values.named(item, loosely=True)) is not None:
            found = [whole]
        if found is None and (found := values.within(item, _SEPARATORS[1], loosely=False)) is None:
            return None
        named += found
    return named


def is_same_list(items: Sequence[str], answers: Sequence[str], comparison: Comparison) -> bool:
    """Repeats are ignored, unless both have some: `4, 4, 5` is not `4, 5, 5`."""
    if (named := named_answers(items, answers, comparison)) is None:
        return False
    values = _Values(answers, comparison)
    said, gold = Counter(named), Counter(values.named(answer, loosely=False) for answer in answers)
    repeats = said.total() > len(said) and gold.total() > len(gold)
    return dict(said) == dict(gold) if repeats else set(said) == set(gold)
