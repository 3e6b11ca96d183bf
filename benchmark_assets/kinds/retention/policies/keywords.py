"""The policy that keeps messages by their words."""

from benchmark_assets.kinds.retention.environment import ADD, NOOP, Action, Observation
from benchmark_assets.kinds.retention.policies.policy import Inputs, Player, Policy
from benchmark_assets.strategies.text.ranking import lucene_terms

# Words with which people state a goal, a constraint or a problem, whatever the topic.
CUES = "need want must should goal plan require prefer deadline budget problem issue error fail important"


def by_keywords(seen: Observation) -> Action:
    wanted, said = lucene_terms([f"{CUES} {seen.topic}", seen.new_message])
    return ADD if seen.has_room and set(wanted) & set(said) else NOOP


class Keywords(Policy):
    """Keeps a message that holds a cue or a word of the domain's name."""

    def player(self, inputs: Inputs) -> Player:
        return by_keywords
