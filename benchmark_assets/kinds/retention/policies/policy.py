"""What a policy is given, and the loop that plays an episode with it."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.harnesses.protocol import Playing
from benchmark_assets.kinds.retention.environment import Action, Environment, Observation
from benchmark_assets.kinds.retention.episode import episodes_in, place_of
from benchmark_assets.kinds.retention.log import Step, written
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_tasks.data.chat import Reply, Request
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Store

ADD, NOOP = Action("add"), Action("noop")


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


def has_room(seen: Observation) -> bool:
    return seen.memory_count < seen.metadata.memory_capacity


def topic_of(seen: Observation) -> str:
    return seen.domain.replace("_", " ")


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
        """What is in memory at the end, and the log. In a blind game not even the environment has labels."""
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
            log.append(
                Step(
                    step=game.steps,
                    message=seen.new_message,
                    operation=action.operation,
                    remove_index=action.remove_index,
                    invalid=replaced or after.metadata.last_action_error,
                    fallback=replaced is not None,
                    memory=[place + 1 for place in game.kept],
                    reward=after.reward,
                )
            )
        kept = tuple(map(episode.message_id, game.kept))
        return Context("\n".join(seen.memory), kept, len(log)), Reply(written(log))
