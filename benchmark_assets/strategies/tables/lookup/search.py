"""Every stretch of a question that could name something, with the things that it fits best."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import and_
from typing import NamedTuple

from benchmark_assets.strategies.tables.lookup.fit import Fit, fit, is_dragged_in, is_flawless
from benchmark_assets.strategies.tables.lookup.index import KIND, LENGTH, MOST_ALIKE, Index
from benchmark_assets.strategies.tables.lookup.question import Question, Role, Word
from benchmark_assets.strategies.tables.lookup.schema import bulk
from benchmark_assets.strategies.tables.lookup.spelling import TYPO
from benchmark_assets.strategies.text.english import ALIKE, DESIGNATORS, GRAMMAR, LISTING, MINOR
from benchmark_assets.strategies.text.words import plain, singular

_MOST_WORDS = 24
_MOST_FRAME_WORDS = 5
_MOST_CANDIDATES = 32
_MOST_EXAMINED = 2000
_OTHER_KIND = 0.2
_AS_WRITTEN = 0.015
_CODE, _BARE_ID = 0.22, 0.24
_RARE = 0.002


class Mention(NamedTuple):
    """The words `first` to `last` of the question. `record` is the offset of one that was named by its ID."""

    first: int
    last: int
    fits: list[Fit]
    record: int | None = None

    @property
    def places(self) -> range:
        return range(self.first, self.last + 1)


def covered(mentions: Iterable[Mention]) -> set[int]:
    return {at for mention in mentions for at in mention.places}


def _too_little(word: Word, found: Fit) -> bool:
    """Whether a lone letter or short word is too little to guess from: "car" is not Carver Hall."""
    if len(word.text) == 1:
        return word.text not in found.thing.words
    return len(word.text) <= 3 and found.guessed >= TYPO and found.omitted >= 1


class Search:
    def __init__(self, index: Index, question: Question) -> None:
        self._index, self._text, self._words = index, question.text, question.words
        self._sets: dict[int, int] = {}
        self.examined = 0

    def mentions(self) -> Iterator[Mention]:
        """Matches each stretch, longest first, since one inside a flawless match need not be tried."""
        settled: list[Mention] = []
        for first, last, things, named in sorted(self._stretches(), key=lambda each: each[0] - each[1]):
            if self.examined > _MOST_EXAMINED:
                return
            if any(each.first <= first and last <= each.last for each in settled):
                continue
            if mention := self._best(first, last, things, named):
                yield mention
                span, best = self._words[first : last + 1], mention.fits[0]
                unsure = any(word.text in MINOR or is_dragged_in(word, best) for word in (span[0], span[-1]))
                if not unsure and is_flawless(best, span):
                    settled.append(mention)

    def with_siblings(self, chosen: list[Mention]) -> list[Mention]:
        """Adds those named by a number alone: "Pier 4 or 5" also names Pier 5."""
        taken = covered(chosen)
        found = []
        for mention in chosen:
            found.append(mention)
            if mention.first == mention.last or not self._words[mention.last].text[0].isdigit():
                continue
            for at, word in enumerate(self._words[mention.last + 1 :], start=mention.last + 1):
                if word.text in LISTING:
                    continue
                if at in taken or word.period or not word.text[0].isdigit():
                    break
                stem = range(mention.first, mention.last)
                span = [*(self._words[place] for place in stem), word]
                things = reduce(and_, map(self._having, stem), self._having(at))
                fits = self._fits(span, things, {mention.fits[0].thing.kind}, insists=True)
                if whole := [each for each in fits if each.whole]:
                    found.append(Mention(at, at, [max(whole, key=lambda each: each.gain)]))
        return found

    def _stretches(self) -> Iterator[tuple[int, int, int, bool]]:
        """Each stretch's ends, the things that hold its words, and whether it has more than frame words."""
        words = self._words
        for first, opening in enumerate(words):
            if opening.role is Role.FRAME and not opening.readings:
                continue
            if (before := self._neighbour(first, -1)) is not None and self._holds(before, opening):
                continue
            things, frames, named = -1, 0, False
            for last in range(first, min(first + _MOST_WORDS, len(words))):
                word = words[last]
                frames = frames + 1 if word.role is Role.FRAME and not word.period else 0
                if word.role is not Role.FRAME or last == first:
                    things &= self._having(last)
                    named = named or word.role is not Role.FRAME
                if frames > _MOST_FRAME_WORDS or (not things and last - first > 5):
                    break
                if word.role is Role.FRAME and not word.readings:
                    continue
                if (after := self._neighbour(last, 1)) is not None and self._holds(after, word):
                    continue
                yield first, last, things and things & self._having(last), named

    def _having(self, at: int) -> int:
        if at not in self._sets:
            self._sets[at] = self._index.having_any(self._words[at].readings)
        return self._sets[at]

    def _neighbour(self, at: int, step: int) -> Word | None:
        other = at + step
        if 0 <= other < len(self._words) and not self._words[max(at, other)].pause:
            return self._words[other]
        return None

    def _holds(self, outside: Word, edge: Word) -> bool:
        """Whether a word beside the stretch belongs to the same name, which the stretch then cuts short."""
        if outside.role is Role.FRAME:
            return outside.period is not None and outside.period is edge.period
        if outside.text.isdigit():
            return outside.start > edge.start or outside.role is Role.BOUND
        if outside.role is Role.LOOSE:
            return False
        if edge.capital and self._text[outside.start].islower() and outside.text not in ALIKE:
            likeliest = min(outside.readings, key=outside.readings.__getitem__, default="")
            return self._index.count(likeliest) > max(1, _RARE * self._index.size)
        return True

    def _kinds(self, first: int, last: int) -> tuple[set[str], bool]:
        """The kinds that the question suggests for a stretch, and whether it insists."""
        before, after = self._neighbour(first, -1), self._neighbour(last, 1)
        if before and before.kind and before.text == singular(before.text):
            return {before.kind}, first > 1 and self._words[first - 2].text == "the"
        if after and after.kind and after.text == singular(after.text):
            following = self._neighbour(last + 1, 1)
            if not (following and following.text in ("at", "by", "in", "near")):
                return {after.kind}, False
        owners = self._index.schema.owners
        outside = self._words[:first] + self._words[last + 1 :]
        for word in reversed(outside[:first]) if first else outside:
            if word.text in owners:
                return owners[word.text], False
            if word.kind:
                return {word.kind}, False
        return set(), False

    def _best(self, first: int, last: int, things: int, named: bool) -> Mention | None:
        span = self._words[first : last + 1]
        if not named:
            things = things & self._as_long_as(span) if self._could_be_a_name(first, span) else 0
        codelike = named and span[0].role is not Role.FRAME and span[-1].role is not Role.FRAME
        if not things and not codelike:
            return None
        kinds, insists = self._kinds(first, last)
        fits = self._fits(span, fuller := self._narrowed(first, last, things), kinds, insists)
        if fuller != things and not any(each.whole for each in fits):
            fits += self._fits(span, things ^ fuller, kinds, insists)
        if not (named and self._may_be_partial(first, last)):
            fits = [each for each in fits if each.whole or (named and each.omitted < 1)]
        fits = [each for each in fits if each.omitted < 1 or not each.doubtful]
        if len(span) == 1:
            fits = [each for each in fits if not _too_little(span[0], each)]
        fits.sort(key=lambda each: -each.gain)
        if codelike and not (fits and fits[0].whole and not fits[0].guessed):
            coded = self._coded(first, last, kinds, insists)
            if coded and (not fits or coded.fits[0].gain > fits[0].gain):
                return coded
        if not fits:
            return None
        if len(span) == 1 and fits[0].doubtful and not span[0].capital:
            return None
        return Mention(first, last, [each for each in fits if each.gain > fits[0].gain - 0.005])

    def _as_long_as(self, span: list[Word]) -> int:
        return self._index.having(f"{LENGTH}{sum([word.text not in MINOR for word in span])}")

    def _narrowed(self, first: int, last: int, things: int) -> int:
        """The things that also hold the frame words inside the stretch, as far as any do."""
        for at in range(first + 1, last) if things else ():
            if self._words[at].role is Role.FRAME and self._words[at].text not in MINOR:
                things = things & self._having(at) or things
        return things

    def _could_be_a_name(self, first: int, span: list[Word]) -> bool:
        """Whether frame words alone could be a name, as "price list" or the last word of "line a" can."""
        if not all(word.readings or word.text in MINOR for word in span):
            return False
        if any(word.text not in GRAMMAR and not word.kind for word in span):
            return True
        before = self._neighbour(first, -1)
        return bool(before and before.kind and len(span) == 1 and len(span[0].text) == 1) or (
            len(span) > 1 and any(word.text not in MINOR for word in span)
        )

    def _may_be_partial(self, first: int, last: int) -> bool:
        """Whether a stretch may be part of a name. Beside an unknown word, as in "zebra hall", it is not."""
        span = self._words[first : last + 1]
        if len(span) == 1 and (len(span[0].text) < 3 or (span[0].text.isdigit() and len(span[0].text) < 4)):
            return False
        for at, step in ((first, -1), (last, 1)):
            other = self._neighbour(at, step)
            if other and other.text == "of" and step > 0 and not span[-1].capital:
                beyond = self._neighbour(at + 1, 1)
                if beyond and beyond.role is not Role.FRAME:
                    return False
            if other is None or other.period or other.kind or other.text in GRAMMAR:
                continue
            if other.text.isdigit() or other.text in DESIGNATORS:
                return False
            if (other.role is not Role.FRAME or other.text in other.readings) and not self._words[at].capital:
                subject = self._neighbour(at - 1, -1) if step < 0 else None
                if not (subject and subject.text != singular(subject.text) and subject.kind):
                    return False
        return True

    def _fits(self, span: list[Word], things: int, kinds: set[str], insists: bool) -> list[Fit]:
        if not things:
            return []
        preferred = things & self._index.having_any(KIND + kind for kind in kinds) if kinds else things
        alike = preferred & self._as_long_as(span)
        typed = [word.text for word in span if word.role is not Role.FRAME and word.text in word.readings]
        exact = reduce(and_, map(self._index.having, typed), alike)
        # The likeliest come first, or a crowd of guesses could use up the candidates.
        fits: list[Fit] = []
        for group in (exact, alike ^ exact, preferred ^ alike):
            fits += self._scan(span, group, 0.0)
            if any(is_flawless(each, span) for each in fits):
                return fits
        if not insists and not any(each.whole and not each.guessed for each in fits):
            fits += self._scan(span, things ^ preferred, _OTHER_KIND)
        return fits

    def _scan(self, span: list[Word], things: int, penalty: float) -> list[Fit]:
        fits: list[Fit] = []
        longest = float("inf")
        for thing in islice(self._index.shortest_first(things), _MOST_CANDIDATES):
            self.examined += 1
            if (size := bulk(thing.words, thing.aside)) > longest:
                break
            if found := fit(span, thing):
                bonus = _AS_WRITTEN if plain(thing.name) in self._text else 0.0
                fits.append(found._replace(gain=found.gain + bonus - penalty))
                # A longer name omits more, unless it holds the same words with fewer of them in brackets.
                slack = 0.7 * len(thing.aside) + (1.0 if found.guessed else 0.15)
                longest = min(longest, size + slack)
        return fits

    def _coded(self, first: int, last: int, kinds: set[str], insists: bool) -> Mention | None:
        """A thing called by a field's value, or by its ID without the kind."""
        span = self._words[first : last + 1]
        typed = self._text[span[0].start : span[-1].end]
        beside = [word for word in (self._neighbour(first, -1), self._neighbour(last, 1)) if word]
        worth = sum(word.role is not Role.FRAME for word in span)
        announced = any(word.kind or word.text in ("id", "number", "no", "code") for word in beside)
        if typed.isdigit() and len(typed) < 4 and not announced:
            return None
        code = "".join(word.text for word in span)
        things = self._index.coded(code) or (self._index.coded(singular(code)) if code.isalpha() else [])
        things = [thing for thing in things if thing.kind in kinds] or ([] if insists else things)
        if things:
            return Mention(
                first, last, [Fit(thing, worth - _CODE, 0, _CODE) for thing in things[:MOST_ALIKE]]
            )
        if announced or typed.isupper() or any(map(str.isdigit, typed)):
            others = () if insists else self._index.schema.kinds
            for key in (typed, *(f"{kind}:{typed}" for kind in (*sorted(kinds), *others))):
                if found := self._index.locate(key):
                    thing = self._index.thing(found[0])
                    return Mention(first, last, [Fit(thing, worth - _BARE_ID, 0, _BARE_ID)], found[1])
        return None
