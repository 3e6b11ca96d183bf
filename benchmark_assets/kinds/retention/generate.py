"""Seeded episodes. A message is relevant if it is on the episode's topic and holds for the user.

Noise is on another topic, or says the same kind of thing of someone else. In a mirrored message only word
order tells whose fact it is. Both labels come from the same templates and are shuffled, so neither length nor
position tells them apart.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from string import Template

import yaml
from pydantic import BaseModel

from benchmark_assets.kinds.retention.environment import SUCCESS, score
from benchmark_assets.kinds.retention.episode import Episode, Labelled

# A memory smaller than this gets episodes as long as for this one.
LEAST_SLOTS = 8


class _Words(BaseModel):
    topics: dict[str, list[str]]
    facts: list[str]
    months: list[str]
    settings: list[tuple[str, str]]
    plain: list[str]
    mirrored: list[str]


@cache
def _words() -> _Words:
    return _Words.model_validate(yaml.safe_load(Path(__file__).with_name("words.yaml").read_bytes()))


@dataclass(frozen=True)
class Level:
    """`messages` and `relevant` are per slot, `on_topic` is a share of the noise, and `mirrored` of all."""

    messages: int
    relevant: float
    on_topic: float
    mirrored: float


LEVELS = {
    "easy": Level(3, 1, 0.25, 0),
    "medium": Level(4, 1.125, 0.5, 0.5),
    "hard": Level(5, 1.25, 0.75, 1),
}


def _message(draw: Random, level: Level, thing: str, own: bool) -> str:
    words = _words()
    fact = Template(draw.choice(words.facts)).substitute(
        thing=thing, count=draw.randint(2, 19), month=draw.choice(words.months)
    )
    here, there = draw.choice(words.settings)[:: 1 if own else -1]
    frame = draw.choice(words.mirrored if draw.random() < level.mirrored else words.plain)
    text = Template(frame).substitute(fact=fact, here=here, there=there)
    return text[0].upper() + text[1:]


def _episode(difficulty: str, number: int, capacity: int, seed: int) -> Labelled:
    draw, level, topics = Random(f"{seed}/{difficulty}/{number}"), LEVELS[difficulty], _words().topics
    domain = draw.choice(list(topics))
    length, wanted = level.messages * max(capacity, LEAST_SLOTS), int(level.relevant * capacity)
    things = draw.choices(topics[domain], k=wanted)
    others = [thing for topic, listed in topics.items() if topic != domain for thing in listed]
    on_topic = round(level.on_topic * (length - wanted))
    parts = [
        *((thing, True, True) for thing in things),
        *((thing, False, False) for thing in draw.choices(things, k=on_topic)),
        *((thing, True, False) for thing in draw.choices(others, k=length - wanted - on_topic)),
    ]
    labels: dict[str, bool] = {}
    for thing, own, is_relevant in parts:
        while (text := _message(draw, level, thing, own)) in labels:
            pass
        labels[text] = is_relevant
    messages = list(labels)
    while True:  # an order that hands the first messages a success tests no policy
        draw.shuffle(messages)
        relevant = frozenset(place for place, text in enumerate(messages) if labels[text])
        if score(range(capacity), relevant, capacity) < SUCCESS:
            return Labelled(Episode(f"{difficulty}-{number}", domain, difficulty, tuple(messages)), relevant)


def generate(each: int, capacity: int, seed: int) -> list[Labelled]:
    """The difficulties take turns, so that a `limit` meets all three. More episodes change none."""
    return [_episode(name, number, capacity, seed) for number in range(1, each + 1) for name in LEVELS]
