"""What a policy is given, and the loop that plays an episode with it."""

import json
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.harnesses.protocol import Playing
from benchmark_assets.kinds.retention.environment import Action, Environment, Observation
from benchmark_assets.kinds.retention.episode import episodes_in, place_of
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_tasks.data.chat import Reply, Request
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Store


@dataclass(frozen=True)
class Fallback:
    """An action in the place of the policy's own, which was `invalid` for this reason."""

    action: Action
    invalid: str


@dataclass(frozen=True)
class Inputs:
    """All that a policy has beside its observations. `relevant` is empty for every one but `oracle`."""

    draw: Random
    prompt: Prompt
    ask: Callable[[Request], Reply]
    relevant: frozenset[int]


Player = Callable[[Observation], Action | Fallback]


class Policy(Playing):
    needs = frozenset({"episode"})

    @abstractmethod
    def player(self, inputs: Inputs) -> Player:
        """For one episode. Whatever it remembers ends with that episode."""

    def open(self, store: Store, folder: Path) -> None:
        self._episodes = {episode.title: episode for episode in episodes_in(store.records())}
        self._rules = next(store.records()).fields

    def select(self, query: Query) -> Context:
        raise CtxbenchError("A policy plays episodes, so it runs only in a study.")

    def play(self, query: Query, prompt: Prompt, ask: Callable[[Request], Reply]) -> tuple[Context, Reply]:
        """What is in memory at the end, and the log: a JSON array with one step a line.

        A step's `memory` has the numbers of the steps whose messages are then held. `invalid` is what was
        wrong with the policy's own action, even if a fallback took its place.
        In a blind game not even the environment has labels.
        """
        episode, rules = self._episodes[query.question], self._rules
        relevant, feedback = frozenset(map(place_of, query.evidence)), rules["mode"] == "feedback"
        game = Environment(episode, int(rules["capacity"]), relevant if feedback else None, feedback)
        draw = Random(f"{rules['seed']}/{episode.id}")
        player = self.player(Inputs(draw, prompt, ask, relevant if "evidence" in self.needs else frozenset()))
        log = []
        while not (seen := game.observation).done:
            chosen = player(seen)
            action, replaced = (
                (chosen.action, chosen.invalid) if isinstance(chosen, Fallback) else (chosen, None)
            )
            after = game.step(action)
            step = {
                "step": game.steps,
                "message": seen.new_message,
                **vars(action),
                "invalid": replaced or after.metadata.last_action_error,
                "fallback": replaced is not None,
                "memory": [place + 1 for place in game.kept],
                "reward": after.reward,
            }
            log.append(json.dumps(step, ensure_ascii=False))
        kept = tuple(map(episode.message_id, game.kept))
        return Context("\n".join(seen.memory), kept, len(log)), Reply("[\n" + ",\n".join(log) + "\n]")
