"""Strategies that call a language model: the study's selector, through the gateway."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from benchmark_assets.strategies.protocol import Strategy
from benchmark_resources.chat import Reply, Request, Stopped
from benchmark_tasks.replies import spoken


@dataclass(frozen=True)
class SelectorModel:
    """`room` is the largest prompt that safely fits, and `budget` the suite's context budget, in tokens."""

    send: Callable[[Request], Reply]
    room: int
    max_output: int
    budget: int

    def ask(self, request: Request, what: str) -> str:
        """A blank or cut-off reply ends the attempt as an error. `what` names it, as in `summary`."""
        reply = self.send(request)
        if reply.cut_off:
            raise Stopped("error", f"The {what} was cut off. Raise the selector's `max_output`.")
        if not (text := spoken(reply.text).strip()):
            raise Stopped("error", f"The {what} was empty. Try another model as `roles.selector`.")
        return text


class Assisted(Strategy):
    """`model` is set before `prepare` and before `open`. Its calls are part of the strategy's cost."""

    needs: ClassVar[frozenset[str]] = frozenset({"model"})
    model: SelectorModel
