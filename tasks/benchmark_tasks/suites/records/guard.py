"""Decides which names padding may take, so that no question gains a second answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from benchmark_tasks.suites.records.words import alike, mentioned, spelt_in, words


def _common(holders: Iterable[set[int]]) -> bool:
    smallest, *others = sorted(holders, key=len)
    return any(all(item in other for other in others) for item in smallest)


class Guard:
    """Refuses a name when, allowing for typos and abbreviations:

    1. all its words are in one real name, so that it could be a short or reordered form of it;
    2. one question could be using all its words;
    3. it has all the words by which a question points at a thing without giving its whole name.
    """

    def __init__(self, real_names: Iterable[str]) -> None:
        self._names_with: dict[str, set[int]] = defaultdict(set)
        self._names = list(real_names)
        for at, name in enumerate(self._names):
            for word in words(name):
                self._names_with[word].add(at)
        self._starting: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for word in filter(str.isalpha, self._names_with):
            self._starting[word[0]][len(word)].append(word)
        self._known: dict[str, tuple[frozenset[str], set[int]]] = {}
        self._questions = 0
        self._typed_in: dict[str, set[int]] = defaultdict(set)
        self._meant_in: dict[str, set[int]] = {}
        self._parts: dict[str, set[frozenset[str]]] = defaultdict(set)

    def _resembling(self, word: str) -> Iterator[str]:
        """A quick sieve, which keeps every real word that could be alike: a table may have very many."""
        for size, shelf in self._starting[word[0]].items():
            least = min(size, len(word)) - (abs(size - len(word)) <= 1)
            found = process.extract(word, shelf, scorer=LCSseq.similarity, score_cutoff=least, limit=None)
            yield from (real for real, _, _ in found)

    def _real(self, word: str) -> tuple[frozenset[str], set[int]]:
        """A word's spellings in real names, and the names that have one of them."""
        if not word.isalpha():
            return frozenset([word]), self._names_with.get(word, set())
        if word not in self._known:
            spellings = frozenset([word, *(real for real in self._resembling(word) if alike(word, real))])
            names = set[int]().union(*(self._names_with.get(each, ()) for each in spellings))
            self._known[word] = spellings, names
        return self._known[word]

    def fitting(self, typed: str) -> list[str]:
        """The real names that have every word of a text."""
        holders = sorted((self._real(word)[1] for word in words(typed)), key=len)
        return [self._names[at] for at in sorted(set.intersection(*holders))] if holders else []

    def protect(self, question: str, about: Iterable[str] = ()) -> None:
        for word in words(question):
            self._typed_in[word].add(self._questions)
        self._questions += 1
        self._meant_in.clear()
        for name in about:
            self.reserve_part(name, spelt_in(name, question) or mentioned(name, question))

    def reserve_part(self, name: str, part: frozenset[str]) -> None:
        """Keeps padding from a part of a name.

        A whole name needs no reserving: it fits its own record better than any longer name.
        """
        if part != set(words(name)):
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
        real = [self._real(word) for word in own]
        spelt = own.union(*(spellings for spellings, _ in real))
        return bool(own) and not (
            _common(names for _, names in real)
            or _common(map(self._questions_using, own))
            or any(part <= spelt for word in spelt for part in self._parts.get(word, ()))
        )
