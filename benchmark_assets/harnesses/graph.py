from dataclasses import dataclass
from typing import TypedDict

import langsmith
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from benchmark_assets.harnesses.protocol import Fitting, Harness, Turn
from benchmark_assets.strategies.protocol import Context
from benchmark_resources.chat import Reply, Request


class State(TypedDict, total=False):
    context: Context
    request: Request
    reply: Reply
    transcript: list[dict[str, str]]


@dataclass(frozen=True)
class Scope:
    turn: Turn


def choose(state: State, runtime: Runtime[Scope]) -> State:
    with runtime.context.turn.timed("choose"):
        return {"context": runtime.context.turn.choose()}


def load(state: State, runtime: Runtime[Scope]) -> State:
    with runtime.context.turn.timed("load"):
        return {"request": runtime.context.turn.prompt(state["context"])}


def answer(state: State, runtime: Runtime[Scope]) -> State:
    with runtime.context.turn.timed("answer"):
        return {"reply": runtime.context.turn.ask(state["request"])}


def log(state: State, runtime: Runtime[Scope]) -> State:
    with runtime.context.turn.timed("log"):
        said = {"role": "assistant", "content": state["reply"].text}
        return {"transcript": [*map(dict, state["request"].messages), said]}


class LangGraph(Harness):
    """A graph of four nodes. It has no checkpointer, so no turn can see another."""

    def __init__(self, fitting: Fitting) -> None:
        super().__init__(fitting)
        langsmith.configure(enabled=False)  # or a stray variable would send every prompt to LangSmith
        graph = StateGraph(State, context_schema=Scope).add_sequence([choose, load, answer, log])
        self._graph = graph.add_edge(START, "choose").compile()

    def run(self, turn: Turn) -> Reply:
        state = self._graph.invoke({}, context=Scope(turn))
        return Reply(state["transcript"][-1]["content"], state["reply"].cut_off)
