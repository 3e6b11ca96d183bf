"""The reader's tools and steps. All that it is shown counts against the context budget."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from benchmark_assets.strategies.acting import Acting, Action, Bounds, Desk, Refused
from benchmark_assets.strategies.fitting import clip, cost
from benchmark_assets.strategies.notes.folder import Folder
from benchmark_assets.strategies.prompting import json_in, object_of, prompt
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_resources.chat import Reply, Request, Stopped, Tool, ToolCall
from benchmark_tasks.replies import spoken, structured

ROUNDS = 4

_PAGES = 3
_LEAST_PAGE = 24
_MOST_CHOICES = 200
_PATH = {"type": "string"}
_OPEN = Tool(
    "open_note",
    "Read one of the notes.",
    {"type": "object", "properties": {"path": _PATH}, "required": ["path"]},
)
_LIST = Tool(
    "list_notes",
    "List the notes in a folder.",
    {"type": "object", "properties": {"path": _PATH}, "required": []},
)


class Reader(Acting):
    """The desk's `notes` are the pages that an attempt has been shown."""

    # Beside the rounds, one step may choose the first note and one give the answer.
    # Pages are bounded by the context budget, so `result_bytes` is for refusals only.
    bounds = Bounds(steps=ROUNDS + 2, tool_calls=16, result_bytes=90)

    def read(self, folder: Folder, budget: int) -> None:
        self._folder, self._budget = folder, budget
        self._page = budget // _PAGES
        listing = folder.show("", self._page)
        self._opening = clip(prompt("notes_reader", notes=listing), budget)
        paths = [line for line in listing.splitlines() if line.casefold().endswith((".md", "/"))]
        self._choices = paths[:_MOST_CHOICES]
        self.actions = (Action(_OPEN, self._show), Action(_LIST, partial(self._show, listing=True)))

    def _left(self, desk: Desk) -> int:
        return self._budget - sum(map(cost, [self._opening, *desk.notes.values()]))

    def _show(self, desk: Desk, path: str = "", listing: bool = False) -> str:
        page = self._folder.show(path, self._page, listing)
        if page in desk.notes:
            raise Refused("You have already been shown this.")
        if (left := self._left(desk)) < _LEAST_PAGE:
            raise Refused("You have read all that you may. Answer now.")
        return desk.notes.setdefault(page, clip(page, left - 1))

    def cut(self, result: str) -> str:
        return super().cut(result) if result.startswith("Error: ") else result

    def select_at(self, query: Query, desk: Desk) -> Context:
        return Context(self._opening, derived=True, tools=(_OPEN, _LIST))

    def gathered(self, context: Context, desk: Desk) -> Context:
        return replace(context, text="\n".join([context.text, *desk.notes.values()]))

    def _first_note(self, request: Request, send: Callable[[Request], Reply]) -> Reply | None:
        """A small model often calls no tool, but can choose under a schema."""
        text = f"{request.messages[-1]['content']}\n\n{prompt('notes_first')}"
        schema = object_of(path={**_PATH, "enum": self._choices})
        reply = send(Request(({"role": "user", "content": text},), schema))
        with suppress(Stopped):
            if isinstance(path := json_in(spoken(reply.text), "choice").get("path"), str):
                return Reply("", tool_calls=(ToolCall("firstnote", _OPEN.name, json.dumps({"path": path})),))
        return None

    def step(
        self,
        request: Request,
        desk: Desk,
        send: Callable[[Request], Reply],
        prompt: Callable[[Context], Request],
    ) -> Reply:
        """A model that is held to a schema cannot call a tool, and one that is not may miss the format.

        So a reading that does not end in a JSON answer is followed by the request that every other strategy
        sends, with the pages that were opened as its context.
        """
        rounds = sum(message["role"] == "assistant" for message in request.messages)
        if rounds < ROUNDS and (not rounds or self._left(desk) >= _LEAST_PAGE):
            reply = send(replace(request, schema=None))
            if reply.tool_calls and not reply.cut_off:
                return reply
            if not rounds and self._choices and (chosen := self._first_note(request, send)):
                return chosen
            if not reply.cut_off and structured(spoken(reply.text)) is not None:
                return reply
        return replace(send(prompt(Context("\n".join(desk.notes.values())))), tool_calls=())
