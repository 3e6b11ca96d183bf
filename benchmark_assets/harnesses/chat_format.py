"""OpenAI's chat format, from the server's side. Its SDK's types would add to the cell's measured memory."""

import json
import time
import uuid
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveInt

from benchmark_tasks.data.chat import Reply, Request, Tool


class _Part(BaseModel):
    type: Literal["text"]
    text: str


class _Called(BaseModel):
    name: str
    arguments: str


class _Call(BaseModel):
    id: str
    type: Literal["function"] = "function"
    function: _Called


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: list[_Part] | str | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None

    def plain(self) -> dict[str, Any]:
        content = self.content or ""
        return {
            "role": "system" if self.role == "developer" else self.role,
            "content": content if isinstance(content, str) else "\n".join(part.text for part in content),
            **{name: value for name, value in self.model_dump(exclude={"role", "content"}).items() if value},
        }


class _Function(BaseModel):
    name: str
    description: str | None = None
    parameters: dict[str, Any] = {"type": "object", "properties": {}}


class _Tool(BaseModel):
    function: _Function


class _Schema(BaseModel):
    body: dict[str, Any] = Field(alias="schema")


class _Format(BaseModel):
    json_schema: _Schema | None = None


class ToolUse(BaseModel):
    name: str
    arguments: dict[str, Any] | str = {}
    id: str = ""


class Chat(BaseModel):
    """A program's request. Its other settings are dropped, since the study's own apply."""

    messages: list[_Message] = Field(min_length=1)
    model: str | None = None
    temperature: float | None = None
    max_tokens: PositiveInt | None = None
    max_completion_tokens: PositiveInt | None = None
    tools: list[_Tool] | None = None
    response_format: _Format | None = None
    stream: bool | None = None

    def request(self, answer_schema: Mapping[str, Any] | None) -> Request:
        functions = (tool.function for tool in self.tools or ())
        tools = tuple(Tool(each.name, each.description or "", each.parameters) for each in functions)
        schema = None if tools else answer_schema
        if own := self.response_format:
            schema = own.json_schema.body if own.json_schema else None
        asked = {
            "model": self.model,
            "temperature": self.temperature,
            "max_tokens": self.max_completion_tokens or self.max_tokens,
        }
        return Request(tuple(message.plain() for message in self.messages), schema, tools, asked)


def _usage(reply: Reply) -> dict[str, Any]:
    if reply.prompt_tokens is None or reply.completion_tokens is None:
        return {}
    usage = {
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "total_tokens": reply.prompt_tokens + reply.completion_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens or 0},
    }
    return {"usage": usage}


def written(reply: Reply, model: str, stream: bool) -> tuple[str, str]:
    """The response's content type and text. A stream carries the whole reply in its first event."""
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}
    reason = "length" if reply.cut_off else "tool_calls" if reply.tool_calls else "stop"
    message = reply.message()
    if not stream:
        choice = {"index": 0, "message": message, "finish_reason": reason}
        whole = {**head, "object": "chat.completion", "choices": [choice], **_usage(reply)}
        return "application/json", json.dumps(whole)
    for index, call in enumerate(message.get("tool_calls", ())):
        call["index"] = index
    events = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], **_usage(reply)},
    ]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **event}) for event in events]
    return "text/event-stream", "".join(f"data: {line}\n\n" for line in (*lines, "[DONE]"))
