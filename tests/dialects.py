"""A scripted reply as each provider writes it, whole or streamed, after its API reference."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any

SIGNATURE = "c2lnbmVk"

Json = dict[str, Any]


@dataclass(frozen=True)
class Tokens:
    """`cached` and `written` are part of `prompt`, and `reasoning` is part of `completion`."""

    prompt: int
    completion: int
    cached: int = 0
    written: int = 0
    reasoning: int = 0


@dataclass(frozen=True)
class Say:
    """With a `status` other than 200, `text` is the error's message."""

    text: str = "ok"
    usage: Tokens | None = None  # by default a token for every four characters
    missing_usage: bool = False  # billed, but not reported
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    cut_off: bool = False  # the reply reached its limit
    billed: bool | None = None  # by default, when the status is 200
    hang_up: bool = False  # the connection closes halfway through the reply
    unfinished: bool = False  # a stream ends cleanly, but before its last events
    raw: str | None = None  # sent in place of the dialect's body
    model: str | None = None  # by default the one asked for
    calls: Sequence[tuple[str, Json]] = ()  # tools to call, with their arguments
    thinking: str = ""  # shown, and signed, as the provider does it
    filtered: bool = False  # the provider's filter ended the reply
    ending: str | None = None  # in place of the usual `finish_reason`
    refusal: str | None = None  # OpenAI's field of that name
    provider: str = "Scripted"  # to whom OpenRouter passed the call


def _halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _call_id(body: Json, at: int) -> str:
    return f"call{len(body['messages'])}x{at}"


def _chat_usage(style: str, used: Tokens, cost: Decimal) -> Json:
    counts: Json = {
        "prompt_tokens": used.prompt,
        "completion_tokens": used.completion,
        "total_tokens": used.prompt + used.completion,
    }
    cached = {"prompt_tokens_details": {"cached_tokens": used.cached}}
    details = {
        "prompt_tokens_details": {"cached_tokens": used.cached, "cache_write_tokens": used.written},
        "completion_tokens_details": {"reasoning_tokens": used.reasoning},
    }
    hits = {"prompt_cache_hit_tokens": used.cached, "prompt_cache_miss_tokens": used.prompt - used.cached}
    charge = {"cost": float(cost), "is_byok": False, "cost_details": {"upstream_inference_cost": None}}
    own: dict[str, Json] = {
        "openai": details,
        "openrouter": details | charge,
        "deepseek": details | cached | hits,
        "gemini": {"completion_tokens": used.completion - used.reasoning, **(cached if used.cached else {})},
        "vllm": cached if used.cached else {"prompt_tokens_details": None},
        "llama": cached,
    }
    return counts | own[style]


def _chat_thinking(style: str, text: str, signature: str | None) -> Json:
    if style == "openrouter":
        item = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1", "text": text}
        return {"reasoning": text, "reasoning_details": [{**item, "signature": signature}]}
    name = {"deepseek": "reasoning_content", "llama": "reasoning_content", "vllm": "reasoning"}.get(style)
    return {name: text} if name else {}


def _call_pieces(style: str, calls: list[Json]) -> list[Json]:
    if style == "gemini":  # whole, and with no index
        return calls
    pieces = []
    for at, call in enumerate(calls):
        first, second = _halves(call["function"]["arguments"])
        pieces.append({"index": at, **call, "function": {**call["function"], "arguments": first}})
        pieces.append({"index": at, "function": {"arguments": second}})
    return pieces


def chat(style: str, body: Json, say: Say, used: Tokens, cost: Decimal) -> list[Json]:
    """OpenAI's chat completions, in the `style` of one of the servers that offer them."""
    usage = {} if say.missing_usage else {"usage": _chat_usage(style, used, cost)}
    head = {"id": "scripted", "created": 1, "model": say.model or body.get("model")}
    head |= {"provider": say.provider} if style == "openrouter" else {}
    calls: list[Json] = [
        {
            "id": _call_id(body, at),
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(given)},
        }
        for at, (name, given) in enumerate(say.calls)
    ]
    if calls and say.thinking and style == "gemini":
        calls[0]["extra_content"] = {"google": {"thought_signature": SIGNATURE}}
    reason = (
        "content_filter" if say.filtered else "length" if say.cut_off else "tool_calls" if calls else "stop"
    )
    end = {"index": 0, "finish_reason": say.ending or reason}
    if not body.get("stream"):
        message = {"role": "assistant", "content": None if say.refusal else say.text, "refusal": say.refusal}
        message |= _chat_thinking(style, say.thinking, SIGNATURE) if say.thinking else {}
        choice = {**end, "message": message | ({"tool_calls": calls} if calls else {})}
        return [{**head, "object": "chat.completion", "choices": [choice], **usage}]
    head["object"] = "chat.completion.chunk"
    thoughts = zip(_halves(say.thinking), (None, SIGNATURE), strict=True) if say.thinking else ()
    deltas = [
        *filter(None, (_chat_thinking(style, *each) for each in thoughts)),
        *({"refusal" if say.refusal else "content": half} for half in _halves(say.refusal or say.text)),
        *({"tool_calls": [piece]} for piece in _call_pieces(style, calls)),
    ]
    choices = [
        *({"index": 0, "delta": delta, "finish_reason": None} for delta in deltas),
        {**end, "delta": {}},
    ]
    events = [{**head, "choices": [choice]} for choice in choices]
    if not (usage and (body.get("stream_options", {}).get("include_usage") or style == "openrouter")):
        return events
    if style in ("deepseek", "gemini"):
        return [*events[:-1], events[-1] | usage]
    return [*events, {**head, "choices": [], **usage}]


def _block_events(index: int, block: Json) -> list[Json]:
    kind, key, field_name = {
        "text": ("text_delta", "text", "text"),
        "thinking": ("thinking_delta", "thinking", "thinking"),
        "tool_use": ("input_json_delta", "partial_json", "input"),
    }[block["type"]]
    whole = block[field_name]
    opening = {**block, field_name: type(whole)()}
    deltas = [
        {"type": kind, key: half} for half in _halves(json.dumps(whole) if field_name == "input" else whole)
    ]
    if "signature" in block:
        opening["signature"] = ""
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    return [
        {"type": "content_block_start", "index": index, "content_block": opening},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def anthropic(body: Json, say: Say, used: Tokens, cost: Decimal) -> list[Json]:
    counts = {
        "input_tokens": used.prompt - used.cached - used.written,
        "cache_read_input_tokens": used.cached,
        "cache_creation_input_tokens": used.written,
    }

    def usage(**known: int) -> Json:
        return {} if say.missing_usage else {"usage": known}

    tool = body.get("tool_choice", {}).get("name")  # how older models are held to a schema
    calls = [(tool, json.loads(say.text))] if tool else say.calls
    blocks: list[Json] = [{"type": "thinking", "thinking": say.thinking, "signature": SIGNATURE}] * bool(
        say.thinking
    )
    blocks += [] if tool else [{"type": "text", "text": say.text}]
    blocks += [
        {"type": "tool_use", "id": _call_id(body, at), "name": name, "input": given}
        for at, (name, given) in enumerate(calls)
    ]
    reason = (
        "refusal" if say.filtered else "max_tokens" if say.cut_off else "tool_use" if calls else "end_turn"
    )
    end = {"stop_reason": say.ending or reason}
    head = {"id": "scripted", "type": "message", "role": "assistant", "model": say.model or body.get("model")}
    if not body.get("stream"):
        return [{**head, "content": blocks, **end, **usage(**counts, output_tokens=used.completion)}]
    return [
        {"type": "message_start", "message": {**head, "content": [], **usage(**counts, output_tokens=1)}},
        *(event for index, block in enumerate(blocks) for event in _block_events(index, block)),
        {"type": "message_delta", "delta": end, **usage(output_tokens=used.completion)},
        {"type": "message_stop"},
    ]


def gemini(streamed: bool, body: Json, say: Say, used: Tokens, cost: Decimal) -> list[Json]:
    """Gemini's own route. It leaves out a count of 0."""
    counts = {
        "promptTokenCount": used.prompt,
        "cachedContentTokenCount": used.cached,
        "candidatesTokenCount": used.completion - used.reasoning,
        "thoughtsTokenCount": used.reasoning,
        "totalTokenCount": used.prompt + used.completion,
    }
    usage = {} if say.missing_usage else {"usageMetadata": {name: n for name, n in counts.items() if n}}
    calls: list[Json] = [{"functionCall": {"name": name, "args": given}} for name, given in say.calls]
    if calls and say.thinking:
        calls[0]["thoughtSignature"] = SIGNATURE

    def event(parts: list[Json], **more: object) -> Json:
        candidate = {"index": 0, "content": {"role": "model", "parts": parts}, **more}
        return {"candidates": [candidate], "modelVersion": say.model or "m", "responseId": "scripted"}

    first, second = _halves(say.text) if streamed else ("", say.text)
    reason = say.ending or ("SAFETY" if say.filtered else "MAX_TOKENS" if say.cut_off else "STOP")
    last = event([{"text": second}, *calls], finishReason=reason) | usage
    return [event([{"text": first}]), last] if streamed else [last]


def ollama(body: Json, say: Say, used: Tokens, cost: Decimal) -> list[Json]:
    def event(message: Json, **more: object) -> Json:
        message = {"role": "assistant", "content": "", **message}
        return {"model": say.model or body.get("model"), "message": message, "done": bool(more), **more}

    usage = {} if say.missing_usage else {"prompt_eval_count": used.prompt, "eval_count": used.completion}
    end = {"done_reason": "length" if say.cut_off else "stop", **usage}
    functions = [{"function": {"name": name, "arguments": given}} for name, given in say.calls]
    thinking = {"thinking": say.thinking} if say.thinking else {}
    calls = {"tool_calls": functions} if functions else {}
    if body.get("stream", True):
        pieces = [thinking, *({"content": half} for half in _halves(say.text)), calls]
        return [*map(event, filter(None, pieces)), event({}, **end)]
    return [event({"content": say.text, **thinking, **calls}, **end)]


Dialect = Callable[[Json, Say, Tokens, Decimal], list[Json]]

# The first whose end a request's path has.
ROUTES: dict[str, Dialect] = {
    "/api/v1/chat/completions": partial(chat, "openrouter"),
    "/v1beta/openai/chat/completions": partial(chat, "gemini"),
    **{f"/{style}/v1/chat/completions": partial(chat, style) for style in ("deepseek", "vllm", "llama")},
    "/chat/completions": partial(chat, "openai"),
    "/v1/messages": anthropic,
    ":generateContent": partial(gemini, False),
    ":streamGenerateContent": partial(gemini, True),
    "/api/chat": ollama,
}
