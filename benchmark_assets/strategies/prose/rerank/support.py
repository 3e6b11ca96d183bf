"""The turns without which a turn would say too little, or something that is no longer so."""

from collections.abc import Iterator

from benchmark_assets.strategies.prose.recall.english import CHANGE
from benchmark_assets.strategies.prose.rerank.exchanges import LONG, Exchanges
from benchmark_assets.strategies.text.ranking import best
from benchmark_assets.strategies.text.transcript import text_of
from benchmark_assets.strategies.text.words import terms

_SOON = 4  # turns within which a correction need not say what it corrects
_ALIKE, _MOST_COMPARED = 0.25, 8
_SHORT = 24  # tokens


def neighbours(found: Exchanges, place: int) -> Iterator[int]:
    """The rest of a short turn's exchange, and the short replies to a question."""
    tokens, asks = found.index.traits["tokens"], found.index.traits["asks"]
    if tokens[place] <= _SHORT:
        yield from sorted(found.exchange(place), key=lambda other: abs(other - place))
    for away in (1, 2, 3) if asks[place] else ():
        if (reply := found.beside(place, away)) is None or tokens[reply] > _SHORT:
            break
        yield reply


def changes(found: Exchanges, place: int) -> Iterator[int]:
    """Turns that speak of a change: a short one just after this turn, and the last on the same matter."""
    index, tokens = found.index, found.index.traits["tokens"]

    def changing(other: int) -> bool:
        ordinary = tokens[other] <= LONG and index.assistant[other] == index.assistant[place]
        return bool(ordinary and CHANGE.search(text_of(found.transcript.turn(other))))

    soon = (found.beside(place, away) for away in range(1, _SOON + 1))
    yield from (other for other in soon if other is not None and tokens[other] <= _SHORT and changing(other))

    def same_matter(other: int) -> bool:
        """One word in common may be chance, unless it is asked about."""
        shared = own.intersection(terms(text_of(found.transcript.turn(other))))
        return len(shared) > 1 or not shared.isdisjoint(terms(found.question))

    own, alike = set(terms(text_of(found.transcript.turn(place)))), found.like(place)
    alike[:place] = 0
    for other in sorted(best(alike * (alike >= _ALIKE), _MOST_COMPARED), reverse=True):
        told = [each for each in found.exchange(other) if each >= other and changing(each)]
        if told and same_matter(other):
            yield from (*told, other, *neighbours(found, other))
            return
