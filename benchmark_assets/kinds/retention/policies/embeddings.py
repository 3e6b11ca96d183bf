"""The policy that keeps messages by their nearness to the topic."""

from pathlib import Path

from benchmark_assets.kinds.retention.environment import ADD, NOOP, Action, Observation
from benchmark_assets.kinds.retention.policies.policy import Inputs, Player, Policy
from benchmark_assets.strategies.baselines.dense import Embedder
from benchmark_tasks.data.record import Store


class Embeddings(Policy):
    """Keeps what is near the domain's name: in the upper half of the range of cosines met so far.

    So it has no threshold to fit. A step that adds nothing drops a message which has fallen below that half.
    """

    def open(self, store: Store, folder: Path) -> None:
        super().open(store, folder)
        self._embedder = Embedder()

    def player(self, inputs: Inputs) -> Player:
        nearness: dict[str, float] = {}

        def act(seen: Observation) -> Action:
            topic, message = self._embedder.embed([seen.topic, seen.new_message])
            nearness[seen.new_message] = float(topic @ message)
            bar = (min(nearness.values()) + max(nearness.values())) / 2
            if nearness[seen.new_message] >= bar and seen.has_room:
                return ADD
            weak = [text for text in seen.memory if nearness[text] < bar]
            return Action("remove", seen.memory.index(min(weak, key=nearness.__getitem__))) if weak else NOOP

        return act
