"""Chooses sentences within a budget, and writes them out."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise

from benchmark_assets.strategies.prose.passages.reader import OVERHEAD, Passages, Sentence
from benchmark_tasks.data.tokens import count_tokens


def _lines(sentences: Iterable[Sentence], reader: Passages) -> Iterator[str]:
    above: list[str] = []
    for place, group in groupby(sorted(sentences), lambda sentence: sentence.passage):
        passage, own = reader.passage(place), list(group)
        heading = passage.heading.splitlines()
        yield from heading if heading != above else ()
        above, parts = heading, [own[0].text]
        for one, following in pairwise(own):
            between = passage.body[one.start + len(one.text) : following.start]
            if following.at > one.at + 1:
                between = "\n…\n" if "\n" in between else " … "
            parts += [between, following.text]
        yield "".join(parts)


def written(sentences: Iterable[Sentence], reader: Passages) -> str:
    """Verbatim and in reading order, under their headings. `…` marks a gap within a passage."""
    return "\n".join(_lines(sentences, reader))


def choose(chances: Mapping[Sentence, float], reader: Passages, limit: int, floor: float) -> list[Sentence]:
    """Takes sentences with their support, by chance for each token, until that falls below `floor`."""
    worth = {sentence: chance / (sentence.tokens + OVERHEAD) for sentence, chance in chances.items()}
    chosen: dict[Sentence, None] = {}
    headings: set[str] = set()
    spent = 0
    for sentence in sorted(worth, key=worth.__getitem__, reverse=True):
        if chosen and worth[sentence] < floor:
            break
        new = [each for each in dict.fromkeys((sentence, *reader.support(sentence))) if each not in chosen]
        while new:
            above = {reader.passage(each.passage).heading for each in new} - headings
            cost = sum(each.tokens + 1 for each in new) + sum(map(count_tokens, above))
            if spent + cost <= limit:
                chosen |= dict.fromkeys(new)
                headings |= above
                spent += cost
                break
            # Only the likeliest sentence is worth having with less than all its support.
            new = [] if chosen else new[:-1]
    taken = list(chosen)
    while taken and count_tokens(written(taken, reader)) > limit:  # tokens do not quite add up
        taken.pop()
    return taken
