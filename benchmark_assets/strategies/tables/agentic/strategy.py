"""The tool loop of `agentic`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.baselines.bm25 import Bm25
from benchmark_assets.strategies.prompting import asked, json_in, malformed, object_of, prompt, room_beside
from benchmark_assets.strategies.protocol import Between, Context, Count, Query
from benchmark_assets.strategies.tables.sql import build
from benchmark_assets.strategies.tables.sql.database import Database
from benchmark_assets.strategies.tables.sql.describe import described
from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.mending import Ambiguous
from benchmark_assets.strategies.tables.sql.result import Result
from benchmark_assets.strategies.text.fitting import clip, cost, fitting
from benchmark_assets.strategies.text.words import encodable
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sql.sandbox import Refusal
from benchmark_tasks.data.tokens import count_tokens

_TURN_TOKENS = 12
_TOOLS = ["search", "query"]
_WHAT = "tool call"


@dataclass(frozen=True)
class _Found:
    """The lines that a search found, by record ID. One with no ID is a note."""

    texts: dict[str, str]

    def lines(self) -> list[str]:
        return list(self.texts.values())

    def within(self, limit: int) -> Context:
        whole = fitting(self.lines(), limit)
        text = "\n".join(whole) or clip("".join(self.lines()[:1]), limit - 1)
        return Context(text, tuple(filter(None, list(self.texts)[: len(whole)])), derived="" in self.texts)


def _gathered(results: list[Result | _Found], limit: int) -> Context:
    """Joins the results. They share the limit evenly, and what a small one leaves goes to the larger."""
    parts: dict[int, Context] = {}
    for step in sorted(range(len(results)), key=lambda step: sum(map(cost, results[step].lines()))):
        parts[step] = results[step].within(limit // (len(results) - len(parts)) - 1)
        limit -= cost(parts[step].text)
    shown = [part for _, part in sorted(parts.items()) if part.text]
    return Context(
        "\n".join(part.text for part in shown),
        tuple(key for part in shown for key in part.record_ids),
        derived=any(part.derived for part in shown),
    )


class Agentic(Assisted):
    """The selector calls a search and a read-only SQL tool. What they return is the context."""

    query_settings = ("max_steps", "top_k")

    def __init__(self, max_steps: Annotated[int, Between(1, 16)] = 4, top_k: Count = 5) -> None:
        self._max_steps, self._top_k = max_steps, top_k

    def prepare(self, store: Store, folder: Path) -> None:
        Bm25().prepare(store, folder)
        build.write(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._search, self._database = Bm25(), Database(folder)
        self._search.open(store, folder)

    def _call(self, tool: str, text: str, query: Query, linked: Linked) -> Result | _Found:
        if tool == "query":
            try:
                return self._database.run(text, linked, query.asked_at)
            except Ambiguous as error:
                return _Found({"": f"Not worked out: {error}"})
        if tool != "search":
            raise Refusal(f"The tools are {', '.join(_TOOLS)} and done.")
        return _Found({record.id: record.text for record in self._search.top(text, self._top_k)})

    def _next(self, messages: list[dict[str, str]]) -> tuple[str, str]:
        tools = _TOOLS if len(messages) == 1 else [*_TOOLS, "done"]
        schema = object_of(tool={"type": "string", "enum": tools}, input={"type": "string"})
        reply = self.model.ask(Request(tuple(messages), schema), _WHAT)
        call = json_in(reply, _WHAT)
        tool, text = call.get("tool"), call.get("input") or ""
        if not (isinstance(tool, str) and isinstance(text, str)):
            raise malformed(_WHAT, reply)
        return tool, encodable(text).strip()

    def select(self, query: Query) -> Context:
        if not (self._database.schema.tables and query.question.strip()) or query.token_limit <= 0:
            return Context("", examined=0)
        linked = self._database.link(query.question)
        tables = described(linked, self._database.schema, self.model.room // 3)
        opening = prompt("agentic", tables=tables, question=asked(query, self.model.room // 4))
        messages = [{"role": "user", "content": opening}]
        left = room_beside(opening, self.model.room)
        again = count_tokens(prompt("agentic_result", result="")) + _TURN_TOKENS
        results: list[Result | _Found] = []
        calls, seen = set[tuple[str, str]](), set[str]()
        for steps_left in reversed(range(self._max_steps)):
            tool, text = self._next(messages)
            if tool == "done" or (call := (tool, " ".join(text.lower().split()))) in calls:
                break
            calls.add(call)
            share = left // max(steps_left, 1) - again
            said = json.dumps({"tool": tool, "input": clip(text, share // 3)}, ensure_ascii=False)
            share = min(share - count_tokens(said), query.token_limit)
            try:
                result = self._call(tool, text, query, linked)
            except Refusal as error:  # goes back to the model, and never into the context
                returned = clip(f"Error: {error}", share)
            else:
                returned = result.within(share).text or "(nothing found)"
                if isinstance(result, Result):
                    results.append(result)
                elif new := {key: line for key, line in result.texts.items() if key not in seen}:
                    seen.update(new)
                    results.append(_Found(new))
            if (left := left - count_tokens(said) - count_tokens(returned) - again) < 0:
                break
            messages += [
                {"role": "assistant", "content": said},
                {"role": "user", "content": prompt("agentic_result", result=returned)},
            ]
        return _gathered(results, query.token_limit)
