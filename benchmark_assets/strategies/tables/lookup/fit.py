"""How well a stretch of a question fits one name."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from benchmark_assets.strategies.tables.lookup.index import ACRONYM, INITIAL
from benchmark_assets.strategies.tables.lookup.question import Role, Word
from benchmark_assets.strategies.tables.lookup.schema import Thing, acronym, weight
from benchmark_assets.strategies.tables.lookup.spelling import DOUBTFUL
from benchmark_assets.strategies.text.english import DESIGNATORS, LINKING, LISTING, MINOR

_REORDERED = 0.06
_KEPT_TOGETHER = 0.006  # moving a block of words costs a little less than shuffling them
_PAUSE = 0.1
_MOST_FOR_OMISSIONS = 0.7


class Fit(NamedTuple):
    """A match with a name. `gain` is about one for each word explained, less each liberty's cost."""

    thing: Thing
    gain: float
    omitted: float = 0.0  # the weight of the name's words that the question leaves out
    guessed: float = 0.0  # the cost of the readings used
    doubtful: bool = False  # one of them is a long shot
    reordered: bool = False

    @property
    def whole(self) -> bool:
        return self.omitted < 0.25


def _worth(word: Word) -> float:
    if word.role is not Role.FRAME:
        return 1.0
    return 0.02 if word.text in MINOR and not word.capital else 0.3


def _cost_of_passing(word: Word) -> float:
    linking = word.text in LINKING or word.text in DESIGNATORS or word.kind
    return 0.1 if linking and word.text not in LISTING else 0.45


def _place(word: Word, free: list[str]) -> tuple[float, int] | None:
    """The cheapest of the name's unclaimed words that the typed one may stand for."""
    if word.text in free:
        return 0.0, free.index(word.text)
    readings = word.readings
    options = [(readings[other], at) for at, other in enumerate(free) if other in readings]
    if not options and (cost := readings.get(INITIAL + word.text)):
        options = [(cost, at) for at, other in enumerate(free) if other.startswith(word.text)]
    return min(options, default=None)


def is_flawless(found: Fit, words: Sequence[Word]) -> bool:
    """Whether the words, in whatever order, could fit no name better, together or apart."""
    best = sum([_worth(word) - min(word.readings.values(), default=0) for word in words])
    return found.omitted == 0 and found.gain > best - _REORDERED - 0.001


def is_dragged_in(word: Word, found: Fit) -> bool:
    """Whether an ordinary word is in a name only by a liberty, as "marked" is in "Spring Quiz Market"."""
    if word.role is Role.BOUND or word.capital:
        return False
    if word.role is Role.LOOSE and not word.everyday:
        return False
    clipped = any(other.startswith(word.text) for other in found.thing.words)
    return found.reordered or not found.whole or (word.everyday and not clipped)


def fit(words: Sequence[Word], thing: Thing) -> Fit | None:
    """Pairs each typed word with a word of the name, in any order. Only inner frame words may go unpaired."""
    free = list(thing.words)
    places = [-1] * len(words)
    gain = guessed = dearest = 0.0
    # Exact words choose first, so that a guess cannot take the place of one.
    for at in sorted(range(len(words)), key=lambda at: words[at].text not in thing.words):
        word = words[at]
        if found := _place(word, free):
            cost, places[at] = found
            free[places[at]] = ""
        elif ACRONYM + word.text in word.readings and word.text == acronym(
            [*filter(None, free)], thing.aside
        ):
            cost = word.readings[ACRONYM + word.text]
            free = [other if other in thing.aside else "" for other in free]
        elif word.role is Role.FRAME and 0 < at < len(words) - 1:
            gain -= _cost_of_passing(word)
            continue
        else:
            return None
        gain += _worth(word)
        guessed += cost
        dearest = max(dearest, cost)
    order = [place for place in places if place >= 0]
    if order != sorted(order):
        breaks = sum([after != before + 1 for before, after in pairwise(order)])
        gain -= _REORDERED - _KEPT_TOGETHER * max(0, 4 - breaks)
    if any(word.pause for word in words[1:]) and not any(mark in thing.name for mark in ",.:;!?-"):
        gain -= _PAUSE
    omitted = sum([weight(other, thing.aside) for other in free if other])
    if omitted >= 1 and any(
        place < 0 and word.text in DESIGNATORS for word, place in zip(words, places, strict=True)
    ):
        return None  # "Mill Street North" is not "Mill Road North"
    gain -= guessed + _MOST_FOR_OMISSIONS * omitted / (1 + omitted)
    return Fit(thing, gain, omitted, guessed, dearest >= DOUBTFUL, order != sorted(order))
