"""The policies that ask the cell's language model, once a step."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from benchmark_assets.kinds.retention.environment import Action, Observation, error_in
from benchmark_assets.kinds.retention.policies.keywords import by_keywords
from benchmark_assets.kinds.retention.policies.policy import Fallback, Inputs, Player, Policy
from benchmark_assets.strategies.prompting import object_of
from benchmark_tasks.data.chat import Reply
from benchmark_tasks.data.replies import spoken

UNREADABLE = Action("unreadable")

_ACTION = re.compile(r"\W*(?:(?:operation|action)\W+)?(add|noop|remove)(?:[ :(]+(-?\d{1,9}))?\W*")


def action_in(reply: Reply) -> Action:
    """A JSON object, or the action alone. Prose is not searched, since `do not add` holds `add`."""
    text = spoken(reply.text).casefold()
    with suppress(ValueError, RecursionError):
        given = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        index = given.get("remove_index")
        text = f"{given.get('operation', given.get('action'))} {'' if index is None else index}"
    if reply.cut_off or not (found := _ACTION.fullmatch(text.strip()[:200])):
        return UNREADABLE
    return Action(found[1], int(found[2]) if found[1] == "remove" and found[2] else None)


def _one_line(text: str) -> str:
    """Or a message could pass for another slot, or for feedback."""
    return " ".join(text.split())


def _state(seen: Observation) -> str:
    """What changes least comes first, so that a server's prefix cache serves most of each prompt."""
    about = seen.metadata
    lines = [
        f"Topic: {_one_line(seen.topic)}",
        "Memory:",
        *(f"{slot}. {_one_line(text)}" for slot, text in enumerate(seen.memory)),
        f"Free slots: {about.memory_capacity - seen.memory_count}",
    ]
    if about.last_action_error:
        lines.append(f"Your last action failed: {about.last_action_error}")
    if about.task_score is not None:
        lines.append(
            f"Score: {about.task_score:.2f}. Last reward: {seen.reward:+.2f}. "
            f"In memory: {about.correct_in_memory} relevant, {about.incorrect_in_memory} noise."
        )
    return "\n".join(lines)


def _asked(inputs: Inputs, seen: Observation) -> Action:
    """The schema is the same at every step, so the model can still choose an action that is not valid."""
    removals = (f"remove {slot}" for slot in range(seen.metadata.memory_capacity))
    prompt = replace(
        inputs.prompt,
        values={**inputs.prompt.values, "question": _one_line(seen.new_message)},
        schema=object_of(operation={"type": "string", "enum": ["add", "noop", *removals]}),
    )
    return action_in(inputs.ask(prompt.request(_state(seen))))


class Model(Policy):
    """Asks the cell's model at each step. It sees the observation, and no earlier step."""

    def player(self, inputs: Inputs) -> Player:
        return lambda seen: _asked(inputs, seen)


class ModelWithFallback(Policy):
    """Asks the model, and goes by keywords where its action is invalid.

    A call that fails still ends the attempt.
    """

    def player(self, inputs: Inputs) -> Player:
        def act(seen: Observation) -> Action | Fallback:
            action = _asked(inputs, seen)
            error = error_in(action, seen)
            return Fallback(by_keywords(seen), error) if error else action

        return act
