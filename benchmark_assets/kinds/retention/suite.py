"""Episodes in which a policy chooses what to keep in a small memory.

The snapshot holds only the messages. Labels are read at each run, so correcting one grades the blind policies
again and calls no model.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from benchmark_assets.kinds.retention.catalog import STRATEGIES
from benchmark_assets.kinds.retention.environment import SUCCESS, score
from benchmark_assets.kinds.retention.episode import Labelled, place_of, records_of
from benchmark_assets.kinds.retention.generate import generate
from benchmark_assets.kinds.retention.reading import read_episodes
from benchmark_tasks.data import snapshot as checks
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.settings import beside_study
from benchmark_tasks.data.snapshot import Check, Snapshot
from benchmark_tasks.suites.suite import NA, Built, Scaled, Suite
from benchmark_tasks.suites.task import Origin, Task

GENERATED = Path("generated")
STORE = "episodes"
EPISODES = 10
MODEL_POLICIES = ("model", "model-fallback")


def _task(labelled: Labelled, origin: Origin) -> Task:
    episode = labelled.episode
    relevant = tuple(map(episode.message_id, sorted(labelled.relevant)))
    return Task(
        id=episode.id,
        type="ids",
        question=episode.title,
        answer=relevant,
        evidence=relevant,
        cluster=episode.id,
        behaviour=episode.difficulty,
        store=STORE,
        origin=origin,
    )


def _messages(episodes: Sequence[Labelled], **rules: str) -> list[Record]:
    return [record for each in episodes for record in records_of(each.episode, **rules)]


class RetentionSuite(Suite):
    default_strategies = tuple(STRATEGIES)
    takes = ()
    record_unit = "messages"

    data: Path = Field(default=GENERATED, description="A JSON file of labelled episodes.")
    capacity: Annotated[int, Field(gt=0, le=100)] = Field(default=8, description="Slots in memory.")
    episodes: Annotated[int, Field(gt=0, le=1000)] = Field(
        default=EPISODES, description="How many to generate at each difficulty."
    )
    feedback: bool = Field(default=False, description="Tells the policy its score at every step.")

    @field_validator("data")
    @classmethod
    def _beside_study(cls, given: Path, info: ValidationInfo) -> Path:
        return given if given == GENERATED else beside_study(given, info)

    @field_validator("tasks", mode="plain")
    @classmethod
    def _no_tasks(cls, given: Any) -> None:
        if given is not None:
            raise ValueError("the tasks of a `retention` suite are its episodes. Give those as `data`")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.data != GENERATED and self.episodes != EPISODES:
            raise ValueError("`episodes` is for generated episodes. For a part of `data`, use `limit`")
        return self

    def labelled(self, seed: int) -> list[Labelled]:
        if self.data == GENERATED:
            return generate(self.episodes, self.capacity, seed)
        return read_episodes(self.data)

    def capture(self) -> Capture:
        """The messages without their labels. Generated ones follow the seed, so they come with the store."""
        return Capture([] if self.data == GENERATED else _messages(read_episodes(self.data)), {})

    def checks(self) -> Mapping[str, Check]:
        return {"unique_ids": checks.unique_ids}

    def _warnings(self, episodes: Sequence[Labelled]) -> list[str]:
        hopeless = [
            each.episode.id
            for each in episodes
            if score(sorted(each.relevant)[: self.capacity], each.relevant, self.capacity) < SUCCESS
        ]
        why = "They have no relevant message, or more than twice as many as `capacity`."
        warning = f"No policy can succeed on the episodes with the IDs {some(hopeless)}. {why}"
        return [warning] if hopeless else []

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        episodes = self.labelled(seed)
        if records and list(records) != sorted(_messages(episodes), key=lambda record: record.id):
            raise CtxbenchError(
                f"The labels are read from {self.data}, whose messages are no longer those of snapshot "
                f"{snapshot.sha256[:12]}. Restore the file, or remove `snapshot` and run again."
            )
        mode = "feedback" if self.feedback else "blind"
        stored = _messages(episodes, capacity=str(self.capacity), mode=mode, seed=str(seed))
        store = Scaled(len(stored), stored, (), STORE)
        origin: Origin = "generated" if self.data == GENERATED else "brought"
        return Built([_task(each, origin) for each in episodes], [store], self._warnings(episodes))

    def real_records(self, snapshot: Snapshot, sizes: Sequence[int]) -> int:
        """Generated episodes are in no snapshot."""
        return sum(sizes)

    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        titles = {record.id: record.name for record in store.records()}
        return [
            f"{task.id}: a relevant message is not in its episode"
            for task in tasks
            if any(titles.get(key) != task.question for key in task.answer)
        ]

    def score(self, task: Task, reply: str, snapshot: Snapshot) -> float:
        kept = [step - 1 for step in json.loads(reply)[-1]["memory"]]  # the reply is `Policy.play`'s log
        return score(kept, set(map(place_of, task.answer)), self.capacity)

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return self.score(task, reply, snapshot) >= SUCCESS

    def mark(self, task: Task, row: Mapping[str, Any], snapshot: Snapshot) -> Mapping[str, Any]:
        marks = super().mark(task, row, snapshot)
        return {**marks, "correct": marks["score"] >= SUCCESS}

    def models_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        return listed if strategy in MODEL_POLICIES else [NA]

    def harnesses_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        return [NA]
