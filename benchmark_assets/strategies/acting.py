"""Strategies that work in a workspace, and run tools there."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.chat import Reply, Request, Tool, ToolCall
from benchmark_tasks.data.errors import CtxbenchError

MOST_STEPS = 5
MOST_RESULT_BYTES = 300


@dataclass(frozen=True)
class Bounds:
    """An attempt's limits, in every harness. `plan` works out its worst case from them.

    With `by_allowance`, the token allowance ends a loop long before these limits do.
    """

    steps: int = MOST_STEPS
    tool_calls: int = 8
    result_bytes: int = MOST_RESULT_BYTES
    by_allowance: bool = False


class Refused(Exception):
    """A tool's answer to a call that it cannot carry out. The model is told, and may try again."""


@dataclass(frozen=True)
class Effect:
    """What a tool really did. `target` is a file's path, a request's method and path, or a job's time."""

    kind: str
    target: str
    content: str


@dataclass
class Workspace:
    """All that lasts as long as a strategy's memory. `served` and `effects` are the present attempt's."""

    folder: Path
    notes: dict[str, str] = field(default_factory=dict)
    served: Mapping[str, str] = field(default_factory=dict)
    effects: list[Effect] = field(default_factory=list)

    def file(self, path: str) -> Path:
        root = self.folder.resolve()
        if root not in (file := (root / path).resolve()).parents:
            raise Refused("Give the path of a file inside the workspace, such as notes.txt.")
        return file


@dataclass(frozen=True)
class Action:
    """A tool and its code, which is called with the workspace and each argument as text.

    With `as_json`, it gets the workspace and the arguments as one object, and checks them itself.
    """

    tool: Tool
    run: Callable[..., str]
    as_json: bool = False


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def _object(written: str) -> dict[str, Any]:
    """Some servers write nothing at all for a call without arguments."""
    try:
        given = json.loads(_text(json.loads(written.strip() or "{}")))
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise Refused("The arguments must be a JSON object.")
    return given


def _arguments(tool: Tool, given: Mapping[str, Any]) -> dict[str, str]:
    known = {
        name: _text(given[name]) for name in tool.parameters["properties"] if given.get(name) is not None
    }
    if missing := [name for name in tool.parameters["required"] if name not in known]:
        raise Refused(f"Give {' and '.join(missing)}.")
    return known


class Acting(Strategy):
    """A strategy that works in a workspace, and may give the model tools.

    `lifetime` is how long its workspace lasts. With `keeps_history`, the conversation lasts as long.
    """

    needs = frozenset({"workspace"})
    lifetime: ClassVar[Literal["attempt", "scenario"]] = "attempt"
    keeps_history: ClassVar[bool] = False
    bounds: ClassVar[Bounds] = Bounds()
    actions: tuple[Action, ...] = ()

    def select(self, query: Query) -> Context:
        raise CtxbenchError("This strategy needs a task's workspace, so it runs only in a study.")

    @abstractmethod
    def select_at(self, query: Query, workspace: Workspace) -> Context: ...

    def attending(self, workspace: Workspace) -> AbstractContextManager[object]:
        """Holds what the tools need for one turn. The turn's time does not include setting it up."""
        return nullcontext()

    def step(
        self,
        request: Request,
        workspace: Workspace,
        send: Callable[[Request], Reply],
        prompt: Callable[[Context], Request],
    ) -> Reply:
        """One step of a loop that we run. Each `send` counts as a step, and `prompt` is the answer prompt."""
        return send(request)

    def gathered(self, context: Context, workspace: Workspace) -> Context:
        """The context to record once the turn has ended."""
        return context

    def use(self, call: ToolCall, workspace: Workspace) -> str:
        """A result names no port and no folder, or a resumed attempt would not match its stored calls."""
        try:
            if not (action := next((each for each in self.actions if each.tool.name == call.name), None)):
                raise Refused(f"There is no tool `{call.name}`.")
            given = _object(call.arguments)
            if action.as_json:
                result = action.run(workspace, given)
            else:
                result = action.run(workspace, **_arguments(action.tool, given))
        except Refused as refusal:
            result = f"Error: {refusal}"
        except OSError as error:
            result = f"Error: {error.strerror or 'It failed'}."
        except ValueError:
            result = "Error: An argument holds a character that it may not."
        return self.cut(result)

    def cut(self, result: str) -> str:
        return result.encode(errors="replace")[: self.bounds.result_bytes].decode(errors="ignore")
