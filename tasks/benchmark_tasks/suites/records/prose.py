"""Fields of running text: rare phrases to ask about, and new text that holds none of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from random import Random

from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.records.words import words

PHRASE_WORDS = 3

_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)")  # noqa: RUF001
_RUN = re.compile(r"(?<!\S)[^\W\d_]{4,}(?: [^\W\d_]{4,})+(?![^\s.,;:!?])")
_EMPTY = frozenset(
    """about after also been before being could during each from have into more most other over should some
    such than that their them then there these they this those until were what when where which while will
    with would""".split()  # noqa: SIM905
)


class Prose:
    def __init__(self, records: Sequence[Record], rng: Random) -> None:
        self._records, self._rng = records, rng
        self._reserved: dict[str, list[frozenset[str]]] = defaultdict(list)
        self._withheld: set[str] = set()
        self._pools: dict[tuple[str, str], list[str]] = {}

    @cached_property
    def _holders(self) -> dict[str, set[int]]:
        holders = defaultdict(set)
        for at, record in enumerate(self._records):
            for word in words.__wrapped__(" ".join([record.name, *record.fields.values()])):
                holders[word].add(at)
        return holders

    def _holding(self, phrase: str) -> int:
        return len(set.intersection(*(self._holders.get(word, set()) for word in words(phrase))))

    def _phrases(self, record: Record, label: str) -> Iterator[str]:
        titled = set(words(record.name))
        for run in map(str.split, _RUN.findall(record.fields[label])):
            for at in range(len(run) - PHRASE_WORDS + 1):
                phrase = " ".join(run[at : at + PHRASE_WORDS])
                own = set(words(phrase))
                if len(own - titled) >= PHRASE_WORDS - 1 and own.isdisjoint(_EMPTY):
                    yield phrase

    def rare_phrase(self, record: Record, label: str) -> str | None:
        """A phrase that marks the record. No other record has all its words, in any order."""
        phrases = [phrase for phrase in self._phrases(record, label) if self._holding(phrase) == 1]
        return self._rng.choice(phrases) if phrases else None

    def absent_phrase(self, record: Record, label: str) -> str | None:
        """A phrase of the record, with a word from another, such that no record has all its words."""
        if phrase := self.rare_phrase(record, label):
            for other in self._rng.choices(self._records, k=8):
                if label in other.fields and (theirs := self.rare_phrase(other, label)):
                    made = f"{theirs.split()[0]} {phrase.partition(' ')[2]}"
                    if not self._holding(made):
                        return made
        return None

    def reserve(self, phrase: str) -> None:
        self._reserved[max(words(phrase), key=len)].append(frozenset(words(phrase)))

    def withhold(self, names: Iterable[str]) -> None:
        """Keeps these things' sentences out of new text, since a question may rest on any of them."""
        self._withheld.update(names)

    def _is_free(self, text: str) -> bool:
        own = set(words.__wrapped__(text))
        return not any(phrase <= own for word in own for phrase in self._reserved.get(word, ()))

    def _pool(self, kind: str, label: str) -> list[str]:
        if (kind, label) not in self._pools:
            lent = (each for each in self._records if each.kind == kind and each.name not in self._withheld)
            cut = (part for each in lent for part in _SENTENCE.split(each.fields.get(label, "")))
            self._pools[kind, label] = [sentence for sentence in cut if sentence]
        return self._pools[kind, label]

    def _sentence(self, pool: Sequence[str]) -> str:
        """The start of one sentence and the end of another, joined at a word of both where there is one."""
        head = self._rng.choice(pool).split()
        for tail in map(str.split, self._rng.choices(pool, k=6)):
            if tail != head and (joints := [word for word in head[2:-1] if word in tail[1:-2]]):
                joint = self._rng.choice(joints)
                made = head[: head.index(joint, 2)] + tail[tail.index(joint, 1) :]
                break
        else:
            made = head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]
        return re.sub(r"(?<![\d,.])[1-9]", lambda _: str(self._rng.randint(1, 9)), " ".join(made))

    def text_like(self, like: Record, label: str) -> str:
        """Invents a text.

        With as many sentences as the given record's. Empty if no new text is free of the phrases.
        """
        pool, made = self._pool(like.kind, label), list[str]()
        size = len(_SENTENCE.split(like.fields[label]))
        for _ in range(8 if pool else 0):
            made = [self._sentence(pool) for _ in range(size)]
            if self._is_free(text := " ".join(made)):
                return text
            size = (size + 1) // 2
        return ""
