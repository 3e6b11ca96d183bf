"""What crosses the gateway's door. The cell process imports this, so it loads nothing heavy."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Stage = Literal["prepare", "select", "answer", "judge", "setup"]
Status = Literal["answered", "truncated", "does_not_fit", "budget_stop", "error"]

TEXT: Mapping[str, Any] = {"type": "string"}


@dataclass(frozen=True)
class Tool:
    """A function that a model may call. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: Mapping[str, Any]

    @classmethod
    def of(cls, name: str, description: str, optional: Collection[str] = (), /, **arguments: Any) -> "Tool":
        """A tool from each argument's schema. All are required but the `optional` ones."""
        required = [each for each in arguments if each not in optional]
        return cls(name, description, {"type": "object", "properties": arguments, "required": required})


@dataclass(frozen=True)
class ToolCall:
    """A model's call of a tool. `arguments` is what the model wrote, which need not be JSON."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Request:
    """Messages are laid out as OpenAI's, and their `content` is always text.

    `asked` has the `model`, `temperature` and `max_tokens` that an outside program asked for. They are
    recorded for the audits. The study's own apply, but a `max_tokens` below `max_output` is honoured.
    """

    messages: tuple[Mapping[str, Any], ...]
    schema: Mapping[str, Any] | None = None
    tools: tuple[Tool, ...] = ()
    asked: Mapping[str, Any] | None = None

    def functions(self) -> list[dict[str, Any]]:
        return [{"type": "function", "function": vars(tool)} for tool in self.tools]

    def response_format(self) -> dict[str, Any]:
        """The schema as a setting of OpenAI's request, if there is one."""
        schema = {"name": "answer", "strict": True, "schema": self.schema}
        return {"response_format": {"type": "json_schema", "json_schema": schema}} if self.schema else {}

    def to_json(self) -> str:
        more = {"tools": [vars(tool) for tool in self.tools], "asked": self.asked}
        given = {name: value for name, value in more.items() if value}
        return json.dumps({"messages": self.messages, "schema": self.schema, **given}, ensure_ascii=False)


@dataclass(frozen=True)
class Reply:
    """The token counts are the server's, for a harness that keeps its own account."""

    text: str
    cut_off: bool = False
    tool_calls: tuple[ToolCall, ...] = ()
    prompt_tokens: int | None = field(default=None, compare=False)
    cached_tokens: int | None = field(default=None, compare=False)
    completion_tokens: int | None = field(default=None, compare=False)

    def message(self) -> dict[str, Any]:
        """The reply as a message. As it stands in the next request."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.tool_calls
        ]
        return {"role": "assistant", "content": self.text, **({"tool_calls": calls} if calls else {})}


@dataclass
class Stopped(Exception):
    """Ends an attempt early. A `resumable` one was never given its chance, so the next run takes it up."""

    status: Status
    reason: str
    resumable: bool = False

    def __post_init__(self) -> None:
        self.args = (self.status, self.reason, self.resumable)  # what pickle rebuilds an exception from

    def __str__(self) -> str:
        return self.reason
