"""Names, IDs and field values in the manner of the real ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from math import inf
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.words import words

HOPELESS_EDITS = 10

_PIECE = re.compile(r"\([^()]*\)|\S+")
_DECIMAL = re.compile(r"-?\d+\.(\d+)")


def _pieces(name: str) -> list[str]:
    return _PIECE.findall(name)


class Inventor:
    def __init__(
        self, real: Sequence[Record], guard: Guard, rng: Random, reserved_ids: Iterable[str]
    ) -> None:
        self._guard, self._rng = guard, rng
        self._ids = {key.casefold() for key in (*reserved_ids, *(record.id for record in real))}
        self._names: set[str] = set()
        self._pieces = [piece for record in real for piece in _pieces(record.name) if words(piece)] or ["1"]
        self._ends: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)
        for record in real:
            for at in (0, -1):
                self._ends[record.kind, at].append(_pieces(record.name)[at])
            for key, value in record.fields.items():
                self._values[record.kind, key].append(value)
        self._decimal = {key for key, values in self._values.items() if all(map(_DECIMAL.fullmatch, values))}
        self._codes = {
            key: {value.casefold() for value in values}
            for key, values in self._values.items()
            if 2 * len(set(values)) >= len(values)
        }

    def _edited(self, name: str, edits: int) -> str:
        """Swaps or adds pieces, or changes a number. Many edits add a number, so names never run out."""
        pieces = _pieces(name)
        if edits > HOPELESS_EDITS:  # questions can rule out every real word
            return " ".join(self._code_like(piece, len(piece) + edits - HOPELESS_EDITS) for piece in pieces)
        for _ in range(min(edits, 3)):
            at = self._rng.randrange(len(pieces))
            if pieces[at].isdecimal():
                pieces[at] = str(self._rng.randrange(1, 10 ** min(len(pieces[at]), 9)))
            elif len(pieces) > 1 and words(pieces[at]) and self._rng.random() < 0.5:
                pieces[at] = self._rng.choice(self._pieces)
            else:
                pieces.insert(self._rng.choice((0, len(pieces))), self._rng.choice(self._pieces))
        if edits > 3:
            pieces.append(str(self._rng.randrange(1, 10 ** (edits - 2))))
        return self._joined(pieces)

    @staticmethod
    def _joined(pieces: list[str]) -> str:
        """No word twice, and one note in brackets at most, which goes last."""
        notes = [piece for piece in pieces if piece.startswith("(")]
        return " ".join([*dict.fromkeys(piece for piece in pieces if piece not in notes), *notes[-1:]])

    def _claim(self, name: str) -> bool:
        key = " ".join(words(name))
        if key in self._names or not self._guard.allows(name):
            return False
        self._names.add(key)
        return True

    def look_alike(self, name: str) -> str:
        """Invents a similar name. One edit away from a name, or more once those are used up."""
        return next(made for tries in count() if self._claim(made := self._edited(name, 1 + tries // 3)))

    def _spliced(self, word: str) -> str:
        other = self._rng.choice(self._pieces).strip("()")
        tail = other[self._rng.randrange(len(other)) :]
        head = word[: self._rng.randint(len(word) // 3, len(word) * 2 // 3) + 1]
        return head + (tail[-2:].upper() if word.isupper() else tail.lower())

    def recombined(self, like: Record) -> str:
        """Invents a name from real ones.

        As long as the given record's name and with one of its ends; the rest comes from other names.
        """
        own = _pieces(like.name)
        for _ in range(6 if len(own) == 1 else 0):  # or a name of one word would always be real
            if self._claim(name := self._spliced(own[0])):
                return name
        for tries in count():
            pieces = self._rng.choices(self._pieces, k=max(2, len(own)) + min(tries // 3, 2))
            at = self._rng.choice((0, -1))
            pieces[at] = own[at]
            if tries < 2:
                pieces[~at] = self._rng.choice(self._ends[like.kind, ~at])
            name = self._joined(pieces)
            if self._claim(name := self._edited(name, tries // 3 + 1) if tries >= 9 else name):
                return name
        raise AssertionError

    def _code_like(self, code: str, tries: int) -> str:
        """Keeps the head and the shape of a code and draws its tail. Each try draws more, then adds more."""
        chars = list(code)
        places = [at for at, char in enumerate(chars) if char.isdigit()]
        places = places or [at for at, char in enumerate(chars) if char.isalpha()]
        for at in places[-(2 + tries) :]:
            pool = (
                digits if chars[at].isdigit() else ascii_uppercase if chars[at].isupper() else ascii_lowercase
            )
            chars[at] = self._rng.choice(pool[1:] if at == places[0] and chars[at] in digits[1:] else pool)
        pool = ascii_uppercase if code[-1:].isupper() else ascii_lowercase if code[-1:].islower() else digits
        return "".join(chars + self._rng.choices(pool, k=max(0, tries - len(places))))

    def id_like(self, like: Record) -> str:
        prefix = f"{like.kind}:" if like.id.startswith(f"{like.kind}:") else ""
        made = (prefix + self._code_like(like.id.removeprefix(prefix), tries) for tries in count())
        key = next(key for key in made if key.casefold() not in self._ids)
        self._ids.add(key.casefold())
        return key

    def fields_like(self, like: Record, new_id: str) -> Mapping[str, str]:
        """Decimals fall between real ones, a real code is never reused, the rest is copied."""
        fields = dict(like.fields)
        for key, value in like.fields.items():
            column = (like.kind, key)
            if column in self._decimal:
                # The nearer of two, so that new values stay in the clusters that real ones form.
                gaps = [float(other) - float(value) for other in self._rng.choices(self._values[column], k=2)]
                moved = float(value) + min(gaps, key=lambda gap: abs(gap) or inf) * self._rng.uniform(0, 0.3)
                fields[key] = f"{moved:.{len(value.partition('.')[2])}f}"
            elif column in self._codes:
                # Where a real code repeats its record's ID, one that did not would stand out.
                echo = [new_id.removeprefix(f"{like.kind}:")] if like.id == f"{like.kind}:{value}" else []
                made = chain(echo, (self._code_like(value, tries) for tries in count()))
                free = (code for code in made if code.casefold() not in self._codes[column])
                fields[key] = next(filter(self._guard.allows, free))
        return fields
