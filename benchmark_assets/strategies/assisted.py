"""Strategies that call a language model: the study's selector, through the gateway."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.chat import Reply, Request, Stopped
from benchmark_tasks.data.replies import spoken


def filler(tokens: int, mark: int = 0) -> str:
    """Text of about so many tokens. `mark` tells one from another, since a loop may end on a repeat."""
    return " ".join([str(mark), *["words"] * (tokens - 1)])


def whole_text(reply: Reply, what: str) -> str:
    """The reply's text. A blank or cut one is an error, which calls it `what`, such as `summary`."""
    if reply.cut_off:
        raise Stopped("error", f"The {what} was cut off. Raise the selector's `max_output`.")
    if not (text := spoken(reply.text).strip()):
        raise Stopped("error", f"The {what} was empty. Try another model as `roles.selector`.")
    return text


@dataclass(frozen=True)
class SelectorModel:
    """The model that a strategy may call.

    `room` is the largest prompt that safely fits, and `budget` its context budget, in tokens.
    A `rehearsed` model only sizes calls, for `plan`. It should be sent the longest that the strategy makes.
    """

    send: Callable[[Request], Reply]
    room: int
    max_output: int
    budget: int
    rehearsed: bool = False

    def ask(self, request: Request, what: str) -> str:
        return whole_text(self.send(request), what)


class Assisted(Strategy):
    """A strategy that calls a model, at its own cost. `model` is set before `prepare` and `open`."""

    needs: ClassVar[frozenset[str]] = frozenset({"model"})
    # If so, the library opens it without `ask`, and `model` is unset.
    works_without_a_model: ClassVar[bool] = False
    prepares_to_budget: ClassVar[bool] = False  # Then each context budget has its own index.
    model: SelectorModel
