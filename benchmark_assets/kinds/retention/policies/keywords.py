"""The policy that keeps messages by their words."""

from benchmark_assets.kinds.retention.environment import Action, Observation
from benchmark_assets.kinds.retention.policies.policy import (
    ADD,
    NOOP,
    Inputs,
    Player,
    Policy,
    has_room,
    topic_of,
)
from benchmark_assets.strategies.text.ranking import lucene_terms

# Words with which people state a goal, a constraint or a problem, whatever the topic.
CUES = "need want must should goal plan require prefer deadline budget problem issue error fail important"


def by_keywords(seen: Observation) -> Action:
    wanted, said = lucene_terms([f"{CUES} {topic_of(seen)}", seen.new_message])
    return ADD if has_room(seen) and set(wanted) & set(said) else NOOP


class Keywords(Policy):
    """Keeps a message that holds a cue or a word of the domain's name."""

    def player(self, inputs: Inputs) -> Player:
        return by_keywords
