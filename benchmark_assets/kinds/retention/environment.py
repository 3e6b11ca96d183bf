"""The game and its score. The suite and the OpenEnv server both play through this one class."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from benchmark_assets.kinds.retention.episode import Episode

OPERATIONS = ("add", "remove", "noop")
SUCCESS = 0.7


@dataclass(frozen=True)
class Action:
    """`operation` is add, remove or noop. `remove_index` is a slot of the memory, from 0."""

    operation: str
    remove_index: int | None = None


ADD, NOOP = Action("add"), Action("noop")


@dataclass(frozen=True)
class Metadata:
    task_score: float | None
    correct_in_memory: int | None
    incorrect_in_memory: int | None
    memory_capacity: int
    last_action_error: str | None


@dataclass(frozen=True)
class Observation:
    """`task_name` is the difficulty. Whatever would reveal a label is null, unless feedback is on."""

    domain: str
    task_name: str
    new_message: str
    memory: tuple[str, ...]
    memory_count: int
    reward: float | None
    done: bool
    metadata: Metadata

    @property
    def has_room(self) -> bool:
        return self.memory_count < self.metadata.memory_capacity

    @property
    def topic(self) -> str:
        return self.domain.replace("_", " ")


def score(kept: Collection[int], relevant: Collection[int], capacity: int) -> float:
    """Scores what is in memory. In fractions, as rounding could turn exactly 0.70 into a failure."""
    correct = sum(place in relevant for place in kept)
    recall = Fraction(correct, len(relevant) or 1)
    precision = Fraction(correct, len(kept) or 1)
    incorrect_rate = Fraction(len(kept) - correct, len(kept) or 1)
    overflow_rate = Fraction(max(0, len(kept) - len(relevant)), capacity)
    total = (60 * recall + 40 * precision - 25 * incorrect_rate - 15 * overflow_rate) / 100
    return float(min(max(total, Fraction(0)), Fraction(1)))


def error_in(action: Action, seen: Observation) -> str | None:
    if action.operation not in OPERATIONS:
        return "invalid_operation"
    if action.operation == "add" and not seen.has_room:
        return "memory_capacity_reached"
    if action.operation != "remove":
        return None
    if action.remove_index is None:
        return "remove_index_required"
    return None if 0 <= action.remove_index < seen.memory_count else "remove_index_out_of_range"


class Environment:
    """Every action, valid or not, uses up one message. `kept` holds the places of those in memory.

    Given the labels, it tells the score once the episode is done, and with `feedback` at every step. A reward
    is the score less the last one told, so an episode's rewards add up to its score.
    """

    def __init__(
        self, episode: Episode, capacity: int, relevant: Collection[int] | None = None, feedback: bool = False
    ) -> None:
        self.episode, self._capacity, self._relevant, self._feedback = episode, capacity, relevant, feedback
        self.kept: list[int] = []
        self.steps = 0
        self._told = 0.0
        self.observation = self._observe(None)

    def step(self, action: Action) -> Observation:
        error: str | None = "episode_already_done"
        if not self.observation.done:
            error = error_in(action, self.observation)
            if not error and action.operation == "add":
                self.kept.append(self.steps)
            elif not error and action.operation == "remove":
                del self.kept[action.remove_index or 0]
            self.steps += 1
        self.observation = self._observe(error)
        return self.observation

    def _observe(self, error: str | None) -> Observation:
        episode, kept, relevant = self.episode, self.kept, self._relevant
        done = self.steps == len(episode.messages)
        task_score = reward = correct = incorrect = None
        if relevant is not None and (self._feedback or done):
            task_score = score(kept, relevant, self._capacity)
            reward, self._told = task_score - self._told, task_score
        if relevant is not None and self._feedback:
            correct = sum(place in relevant for place in kept)
            incorrect = len(kept) - correct
        return Observation(
            domain=episode.domain,
            task_name=episode.difficulty,
            new_message="" if done else episode.messages[self.steps],
            memory=tuple(episode.messages[place] for place in kept),
            memory_count=len(kept),
            reward=reward,
            done=done,
            metadata=Metadata(task_score, correct, incorrect, self._capacity, error),
        )
