"""One meaning for token counts, read from the bytes that came back: LiteLLM makes up missing ones."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from benchmark_resources.models.endpoints.events import Json, under

MOST_TOKENS = 10**9
MOST_USD = 10**6

_OLLAMA_COUNTS = ("prompt_eval_count", "prompt_eval_cached_count", "eval_count")


@dataclass(frozen=True)
class Usage:
    """A call's tokens. Cache reads and writes are part of the prompt, and reasoning of the completion."""

    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


def raw_usage(events: Iterable[Json]) -> dict[str, Any]:
    """A reply's usage as given. A stream may give it in parts or many times, so each key's latest holds."""
    found: dict[str, Any] = {}
    for event in events:
        ollama = {key: value for key, value in event.items() if key in _OLLAMA_COUNTS}
        inner = under(under([event], "message", "response"), "usage")
        for part in (*inner, event.get("usage"), event.get("usageMetadata"), ollama):
            if isinstance(part, dict):
                found |= {key: value for key, value in part.items() if value is not None}
    return found


def _count(raw: Json, *paths: str) -> int | None:
    for path in paths:
        value: Any = raw
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if type(value) in (int, float) and 0 <= value <= MOST_TOKENS:
            return int(value)
    return None


def normalised(raw: Json) -> Usage | None:
    """Any provider's counts as a `Usage`. None if they are missing or cannot be true, as with no prompt."""
    cached = _count(
        raw,
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        "cache_read_input_tokens",
        "prompt_cache_hit_tokens",
        "prompt_eval_cached_count",
        "cacheReadInputTokens",
        "cachedContentTokenCount",
    )
    written = _count(
        raw,
        "prompt_tokens_details.cache_write_tokens",
        "input_tokens_details.cache_write_tokens",
        "cache_creation_input_tokens",
        "cacheWriteInputTokens",
    )
    reasoning = _count(
        raw,
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
        "output_tokens_details.thinking_tokens",
        "thoughtsTokenCount",
        "reasoning_tokens",
    )
    prompt = _count(raw, "prompt_tokens", "prompt_eval_count", "promptTokenCount")
    if prompt is None:
        prompt = _count(raw, "input_tokens", "inputTokens")
        if prompt is not None and "input_tokens_details" not in raw:
            prompt += (cached or 0) + (written or 0)  # Anthropic's style leaves the cache out of its count
    completion = _count(
        raw, "completion_tokens", "output_tokens", "eval_count", "outputTokens", "candidatesTokenCount"
    )
    if not prompt or (cached or 0) + (written or 0) > prompt:
        return None
    prompt += _count(raw, "toolUsePromptTokenCount") or 0
    beyond_prompt = (_count(raw, "total_tokens", "totalTokenCount") or 0) - prompt
    if completion is None and beyond_prompt < 0:
        return None
    completion = completion or 0  # Gemini leaves out a count of 0
    if beyond_prompt > completion:  # thinking that is counted beside the completion, or only in the total
        reasoning, completion = reasoning or beyond_prompt - completion, beyond_prompt
    if reasoning and reasoning > completion:
        completion += reasoning
    return Usage(prompt, completion, cached, written, reasoning)


def stated_cost(raw: Json) -> int | None:
    """What OpenRouter says that it charged, in nano-dollars. On a user's own key the provider bills too."""
    amounts = [raw.get("cost")]
    if raw.get("is_byok"):
        amounts.append(next(iter(under([raw], "cost_details")), {}).get("upstream_inference_cost"))
    if not all(type(amount) in (int, float) and 0 <= amount <= MOST_USD for amount in amounts):  # type: ignore[operator]
        return None
    return math.ceil(sum(Decimal(str(amount)) for amount in amounts) * 10**9)
