"""The tool loop of `agentic`."""

import json
from dataclasses import replace
from pathlib import Path

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.baselines.bm25 import Bm25
from benchmark_assets.strategies.prompting import asked, json_in, malformed, object_of, prompt, room_beside
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.tables.agentic import database
from benchmark_assets.strategies.tables.agentic.tools import Result, computes_with, run_query
from benchmark_assets.strategies.text.fitting import clip, cost
from benchmark_assets.strategies.text.words import encodable
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sql.sandbox import Refusal
from benchmark_tasks.data.tokens import count_tokens

_MOST_STEPS = 4
_HITS = 5
_TURN_TOKENS = 12
_TOOLS = ["search", "query"]
_WHAT = "tool call"


def _gathered(results: list[Result], limit: int) -> Context:
    """Joins the results. They share the limit evenly, and what a small one leaves goes to the larger."""
    parts: dict[int, Context] = {}
    for step in sorted(range(len(results)), key=lambda step: sum(cost(x) for _, x in results[step].lines)):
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

    def prepare(self, store: Store, folder: Path) -> None:
        Bm25().prepare(store, folder)
        tables, doubts = database.write(store, folder / "store.sqlite")
        about = {
            "tables": tables,
            "doubts": doubts,
            "latest": max((record.updated for record in store.records()), default=""),
        }
        (folder / "about.json").write_text(json.dumps(about))

    def open(self, store: Store, folder: Path) -> None:
        self._search = Bm25()
        self._search.open(store, folder)
        self._database = folder / "store.sqlite"
        about = json.loads((folder / "about.json").read_text())
        self._doubts: dict[str, str] = about["doubts"]
        self._tables, self._latest = clip("\n".join(about["tables"]), self.model.room // 3), about["latest"]

    def _call(self, tool: str, text: str, query: Query) -> Result:
        if tool == "query":
            if doubt := next(
                (said for column, said in self._doubts.items() if computes_with(text, column)), ""
            ):
                return Result(((None, f"Not worked out: {doubt}"),), 1, " ".join(text.split()))
            return run_query(self._database, text, query.asked_at or self._latest)
        if tool != "search":
            raise Refusal(f"The tools are {', '.join(_TOOLS)} and done.")
        hits = tuple((record.id, record.text) for record in self._search.top(text, _HITS))
        return Result(hits, len(hits))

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
        if not (self._tables and query.question.strip()) or query.token_limit <= 0:
            return Context("", examined=0)
        opening = prompt("agentic", tables=self._tables, question=asked(query, self.model.room // 4))
        messages = [{"role": "user", "content": opening}]
        left = room_beside(opening, self.model.room)
        again = count_tokens(prompt("agentic_result", result="")) + _TURN_TOKENS
        results: list[Result] = []
        calls, seen = set[tuple[str, str]](), set[tuple[str | None, str]]()
        for steps_left in reversed(range(_MOST_STEPS)):
            tool, text = self._next(messages)
            if tool == "done" or (call := (tool, " ".join(text.lower().split()))) in calls:
                break
            calls.add(call)
            share = left // max(steps_left, 1) - again
            said = json.dumps({"tool": tool, "input": clip(text, share // 3)}, ensure_ascii=False)
            share = min(share - count_tokens(said), query.token_limit)
            try:
                result = self._call(tool, text, query)
            except Refusal as error:  # goes back to the model, and never into the context
                returned = clip(f"Error: {error}", share)
            else:
                returned = result.within(share).text or "(nothing found)"
                new = result.lines if result.sql else tuple(hit for hit in result.lines if hit not in seen)
                seen.update(new)
                results += [replace(result, lines=new)] if new or result.sql else []
            if (left := left - count_tokens(said) - count_tokens(returned) - again) < 0:
                break
            messages += [
                {"role": "assistant", "content": said},
                {"role": "user", "content": prompt("agentic_result", result=returned)},
            ]
        return _gathered(results, query.token_limit)
