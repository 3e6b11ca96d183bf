"""Decides which names padding may take, so that no question gains a second answer."""

from collections import defaultdict
from collections.abc import Iterable

from benchmark_tasks.records_suite.words import alike, mentioned, words


def _common(holders: Iterable[set[int]]) -> bool:
    smallest, *others = sorted(holders, key=len)
    return any(all(item in other for other in others) for item in smallest)


class Guard:
    """Refuses a name when:

    1. all its words are in one real name, so that it could be a short or reordered form of it;
    2. one question could be using all its words, allowing for typos and abbreviations;
    3. it has all the words by which a question points at a thing without giving its whole name.
    """

    def __init__(self, real_names: Iterable[str]) -> None:
        self._names_with: dict[str, set[int]] = defaultdict(set)
        for at, name in enumerate(real_names):
            for word in words(name):
                self._names_with[word].add(at)
        self._questions = 0
        self._typed_in: dict[str, set[int]] = defaultdict(set)
        self._meant_in: dict[str, set[int]] = {}
        self._parts: dict[str, set[frozenset[str]]] = defaultdict(set)

    def protect(self, question: str, about: Iterable[str]) -> None:
        for word in words(question):
            self._typed_in[word].add(self._questions)
        self._questions += 1
        self._meant_in.clear()
        for name in about:
            if (part := mentioned(name, question)) != set(words(name)):
                self.reserve(part)

    def reserve(self, part: frozenset[str]) -> None:
        if part:
            self._parts[max(sorted(part), key=len)].add(part)

    def _questions_using(self, word: str) -> set[int]:
        if word not in self._meant_in:
            spellings = (
                [typed for typed in self._typed_in if alike(word, typed)] if word.isalpha() else [word]
            )
            self._meant_in[word] = set().union(*(self._typed_in.get(typed, ()) for typed in spellings))
        return self._meant_in[word]

    def allows(self, name: str) -> bool:
        own = frozenset(words(name))
        return bool(own) and not (
            _common(self._names_with.get(word, set()) for word in own)
            or _common(map(self._questions_using, own))
            or any(part <= own for word in own for part in self._parts.get(word, ()))
        )
