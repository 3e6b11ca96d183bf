"""The policies that read no message."""

from itertools import count

from benchmark_assets.kinds.retention.environment import ADD, NOOP, Action, Observation
from benchmark_assets.kinds.retention.policies.policy import Inputs, Player, Policy


class AtRandom(Policy):
    """Picks among the valid operations with equal chance, by the study's seed."""

    def player(self, inputs: Inputs) -> Player:
        def act(seen: Observation) -> Action:
            removal = [Action("remove", inputs.draw.randrange(seen.memory_count))] if seen.memory else []
            return inputs.draw.choice([NOOP, *[ADD] * seen.has_room, *removal])

        return act


class KeepFirst(Policy):
    """Adds messages until memory is full."""

    def player(self, inputs: Inputs) -> Player:
        return lambda seen: ADD if seen.has_room else NOOP


class KeepLatest(Policy):
    """Adds messages, and removes the oldest when memory is full.

    Making room takes a step, so from then on it keeps every other message.
    """

    def player(self, inputs: Inputs) -> Player:
        return lambda seen: ADD if seen.has_room else Action("remove", 0)


class Oracle(Policy):
    """The ceiling: relevant messages, until memory is full. It cannot be deployed."""

    needs = Policy.needs | {"evidence"}

    def player(self, inputs: Inputs) -> Player:
        places = count()
        return lambda seen: ADD if next(places) in inputs.relevant and seen.has_room else NOOP
