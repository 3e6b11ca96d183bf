"""The reader's tools and steps. All that it is shown counts against the context budget."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from benchmark_assets.strategies.acting import Acting, Action, Bounds, Refused, Workspace
from benchmark_assets.strategies.prompting import json_in, object_of, prompt
from benchmark_assets.strategies.prompting import request as request_of
from benchmark_assets.strategies.prose.notes.folder import Folder
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.text.fitting import clip, cost
from benchmark_tasks.data.chat import Reply, Request, Stopped, Tool, ToolCall
from benchmark_tasks.data.replies import spoken, structured

ROUNDS = 4

_PAGES = 3
_LEAST_PAGE = 24
_MOST_CHOICES = 200
_FIRST, _LAST = "firstnote", "lastnote0"  # some providers take only nine letters or digits as an ID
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


class NoteTools(Acting):
    """The workspace's `notes` are the pages that an attempt has been shown."""

    # Beside the rounds, two steps may choose a note and one give the answer.
    # Pages are bounded by the context budget, so `result_bytes` is for refusals only.
    bounds = Bounds(steps=ROUNDS + 3, tool_calls=16, result_bytes=90)

    def read(self, folder: Folder, budget: int) -> None:
        self._folder, self._budget = folder, budget
        self._page = budget // _PAGES
        self._opening = clip(prompt("notes_reader", notes=folder.show("", self._page)), budget)
        self.actions = (Action(_OPEN, self._show), Action(_LIST, partial(self._show, listing=True)))

    def _left(self, workspace: Workspace) -> int:
        return self._budget - sum(map(cost, [self._opening, *workspace.notes.values()]))

    def _show(self, workspace: Workspace, path: str = "", listing: bool = False) -> str:
        page = self._folder.show(path, self._page, listing)
        if page in workspace.notes:
            raise Refused("You have already been shown this.")
        if (left := self._left(workspace)) < _LEAST_PAGE:
            raise Refused("You have read all that you may. Answer now.")
        return workspace.notes.setdefault(page, clip(page, left - 1))

    def cut(self, result: str) -> str:
        return super().cut(result) if result.startswith("Error: ") else result

    def select_at(self, query: Query, workspace: Workspace) -> Context:
        return Context(self._opening, derived=True, tools=(_OPEN, _LIST))

    def gathered(self, context: Context, workspace: Workspace) -> Context:
        return replace(context, text="\n".join([context.text, *workspace.notes.values()]))

    def _choice(
        self, workspace: Workspace, send: Callable[[Request], Reply], answering: Callable[[Context], Request]
    ) -> str | None:
        """Asks under a schema which note to open, since a small model soon stops calling tools."""
        lines = [line for text in (self._opening, *workspace.notes.values()) for line in text.splitlines()]
        known = set(lines)
        paths = [line for line in dict.fromkeys(lines) if self._folder.has(line) and f"{line}:" not in known]
        if not paths:
            return None
        asked = answering(self.gathered(Context(self._opening), workspace)).messages[-1]["content"]
        schema = object_of(path={**_PATH, "enum": paths[:_MOST_CHOICES]})
        reply = send(request_of(f"{asked}\n\n{prompt('notes_next')}", schema))
        with suppress(Stopped):
            if isinstance(path := json_in(spoken(reply.text), "choice").get("path"), str):
                return path
        return None

    def step(
        self,
        request: Request,
        workspace: Workspace,
        send: Callable[[Request], Reply],
        prompt: Callable[[Context], Request],
    ) -> Reply:
        """Lets the model open notes, and then answer.

        A model that is held to a schema cannot call a tool, and one that is not may miss the format. So a
        reading with no JSON answer is followed by the usual request, with the opened pages as its context.
        """
        rounds = sum(message["role"] == "assistant" for message in request.messages)
        last = request.messages[-1].get("tool_call_id") == _LAST
        if rounds < ROUNDS and not last and (not rounds or self._left(workspace) >= _LEAST_PAGE):
            reply = send(replace(request, schema=None))
            if reply.tool_calls and not reply.cut_off:
                return reply
            answered = not reply.cut_off and structured(spoken(reply.text)) is not None
            if not (rounds and answered) and (path := self._choice(workspace, send, prompt)):
                call = ToolCall(_LAST if rounds else _FIRST, _OPEN.name, json.dumps({"path": path}))
                return Reply("", tool_calls=(call,))
            if answered:
                return reply
        return replace(send(prompt(Context("\n".join(workspace.notes.values())))), tool_calls=())
