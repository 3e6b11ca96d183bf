"""The LangGraph harness: a turn's steps as the nodes of a graph."""

import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import langsmith
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from benchmark_assets.harnesses.protocol import Harness, HarnessConfig, Turn
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.chat import Reply, Request


class State(TypedDict, total=False):
    context: Context
    request: Request
    reply: Reply


@dataclass(frozen=True)
class TurnState:
    """What the nodes share. `said`, the conversation less its system prompt, outlasts a stopped turn."""

    turn: Turn
    said: list[Mapping[str, Any]]


def choose(state: State, runtime: Runtime[TurnState]) -> State:
    with runtime.context.turn.timed("choose"):
        return {"context": runtime.context.turn.choose()}


def load(state: State, runtime: Runtime[TurnState]) -> State:
    with runtime.context.turn.timed("load"):
        request = runtime.context.turn.prompt(state["context"])
        runtime.context.said.append(request.messages[-1])
        return {"request": replace(request, messages=request.messages[:-1])}


def answer(state: State, runtime: Runtime[TurnState]) -> State:
    shared, opening = runtime.context, state["request"]
    with shared.turn.timed("answer"):
        return {"reply": shared.turn.ask(replace(opening, messages=(*opening.messages, *shared.said)))}


def tools(state: State, runtime: Runtime[TurnState]) -> State:
    with runtime.context.turn.timed("tools"):
        runtime.context.said.extend(runtime.context.turn.run_tools(state["reply"]))
        return {}


def log(state: State, runtime: Runtime[TurnState]) -> State:
    with runtime.context.turn.timed("log"):
        runtime.context.said.append({"role": "assistant", "content": state["reply"].text})
        return {}


def after_answer(state: State) -> str:
    reply = state["reply"]
    return "tools" if state["context"].tools and reply.tool_calls and not reply.cut_off else "log"


class LangGraph(Harness):
    """Four nodes, and a fifth that loops through tools until `turn.ask` stops it at the attempt's limit.

    It has no checkpointer. A thread keeps one conversation, and drops it when a turn has another history.
    """

    def __init__(self, config: HarnessConfig) -> None:
        super().__init__(config)
        langsmith.configure(enabled=False)  # or a stray variable would send every prompt to LangSmith
        graph = StateGraph(State, context_schema=TurnState).add_sequence([choose, load, answer])
        graph.add_node(tools).add_node(log).add_edge("tools", "answer")
        graph.add_conditional_edges("answer", after_answer, ["tools", "log"])
        self._graph = graph.add_edge(START, "choose").compile()
        self._lane = threading.local()

    def run(self, turn: Turn) -> Reply:
        if getattr(self._lane, "history", None) != turn.history:
            self._lane.history, self._lane.said = turn.history, []
        state = self._graph.invoke(
            {}, {"recursion_limit": sys.maxsize}, context=TurnState(turn, self._lane.said)
        )
        return Reply(state["reply"].text, state["reply"].cut_off)
