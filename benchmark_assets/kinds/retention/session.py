"""One client's game, in OpenEnv's messages."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import cycle
from random import Random
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StrictInt, TypeAdapter

from benchmark_assets.kinds.retention.environment import OPERATIONS, Action, Environment, Observation
from benchmark_assets.kinds.retention.episode import Labelled
from benchmark_assets.kinds.retention.suite import RetentionSuite
from benchmark_tasks.data.errors import CtxbenchError, some

Json = dict[str, Any]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Message(_Strict):
    type: Literal["reset", "step", "state", "close"]
    data: dict[str, JsonValue] = {}


class Reset(_Strict):
    episode_id: str | None = None
    seed: int | None = None


class Move(_Strict):
    """An operation that is none of these is an invalid action, and uses up its message."""

    operation: str = Field(json_schema_extra={"enum": list(OPERATIONS)})
    remove_index: StrictInt | None = None
    metadata: dict[str, JsonValue] = {}


class State(_Strict):
    episode_id: str | None = None
    step_count: int = 0


def schemas() -> Json:
    return {
        "action": Move.model_json_schema(),
        "observation": TypeAdapter(Observation).json_schema(),
        "state": State.model_json_schema(),
    }


def _sent(observation: Observation) -> Json:
    """Clients look for `reward`, `done` and `metadata` beside the observation, or inside it."""
    whole = asdict(observation)
    return {"observation": whole, **{name: whole[name] for name in ("reward", "done", "metadata")}}


class Session:
    def __init__(self, suite: RetentionSuite, episodes: Mapping[str, Labelled]) -> None:
        self._suite, self._episodes, self._in_turn = suite, episodes, cycle(episodes)
        self._game: Environment | None = None

    def reset(self, given: object) -> Json:
        """The episode that is named, else the one that the seed picks, else the next in order."""
        asked, episodes = Reset.model_validate(given), self._episodes
        if (key := asked.episode_id) is None:
            key = next(self._in_turn) if asked.seed is None else Random(asked.seed).choice(list(episodes))
        if not (found := episodes.get(key)):
            raise CtxbenchError(f"There is no episode {key[:80]!r}. The episodes are {some(episodes)}.")
        self._game = Environment(found.episode, self._suite.capacity, found.relevant, self._suite.feedback)
        return _sent(self._game.observation)

    def step(self, given: object) -> Json:
        move = Move.model_validate(given)
        if not self._game:
            raise CtxbenchError("No episode has begun. Reset first.")
        return _sent(self._game.step(Action(move.operation, move.remove_index)))

    def state(self) -> Json:
        game = self._game
        return (State(episode_id=game.episode.id, step_count=game.steps) if game else State()).model_dump()
