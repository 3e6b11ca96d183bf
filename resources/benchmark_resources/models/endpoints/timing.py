"""How long a call took to its first token, and how fast the model read and wrote. Unknown is None."""

import re
from dataclasses import dataclass
from typing import Any

from benchmark_resources.models.endpoints.http_client import Exchange
from benchmark_resources.models.endpoints.usage import Usage

_SOME_TEXT = re.compile(rb'"(content|text|reasoning(_content)?|thinking|partial_json|arguments)": ?"[^"]')


@dataclass(frozen=True)
class Phase:
    tokens: float
    seconds: float


@dataclass(frozen=True)
class Timing:
    """A call's speed. `loading` is the time to load the model, and `cached` a share of the prompt."""

    first_token: float | None = None
    prefill: Phase | None = None
    decode: Phase | None = None
    cached: float | None = None
    loading: float = 0.0


def _number(said: Any, key: str, unit: float = 1) -> float | None:
    value = said.get(key) if isinstance(said, dict) else None
    return value * unit if type(value) in (int, float) and 0 <= value < 1e15 else None  # type: ignore[operator]


def _phase(tokens: float | None, seconds: float | None) -> Phase | None:
    return Phase(tokens, seconds) if tokens and tokens > 0 and seconds else None


def _as_streamed(exchange: Exchange, usage: Usage | None) -> tuple[float | None, Phase | None]:
    """The first token's time, and the decoding. Unsent reasoning came first, at a rate that nobody saw."""
    if not (found := _SOME_TEXT.search(exchange.body)):
        return None, None
    first = next(seconds for seconds, size in exchange.arrivals if size >= found.end())
    tokens = usage.completion_tokens - 1 if usage and not usage.reasoning_tokens else None
    *_, last = _SOME_TEXT.finditer(exchange.body)
    end = next(seconds for seconds, size in exchange.arrivals if size >= last.end())
    return first, _phase(tokens, end - first)


def timing_of(exchange: Exchange, usage: Usage | None, streamed: bool) -> Timing:
    """Times a call by the server's clock, which llama.cpp and Ollama give, or else by a stream's arrival."""
    last = exchange.events[-1] if exchange.events else {}
    llama = next((event["timings"] for event in reversed(exchange.events) if "timings" in event), None)
    cached = usage.cached_tokens / usage.prompt_tokens if usage and usage.cached_tokens is not None else None
    if llama:
        read, kept = _number(llama, "prompt_n"), _number(llama, "cache_n")
        cached = kept / (kept + read) if read and kept is not None else cached
        prefill = _phase(read, _number(llama, "prompt_ms", 1e-3))
        writing = _number(llama, "predicted_ms", 1e-3)
        # Its clock starts at the first token, which came of reading the prompt.
        decode = _phase((_number(llama, "predicted_n") or 0) - 1, writing)
    else:
        # Ollama counts the whole prompt, and times only the part that it had not cached.
        read, kept = _number(last, "prompt_eval_count"), _number(last, "prompt_eval_cached_count")
        read = read - kept if read and kept is not None else None
        prefill = _phase(read, _number(last, "prompt_eval_duration", 1e-9))
        writing = _number(last, "eval_duration", 1e-9)
        decode = _phase(_number(last, "eval_count"), writing)
    first, seen = _as_streamed(exchange, usage) if streamed else (None, None)
    whole = exchange.arrivals[-1][0] if exchange.arrivals else 0.0
    if first is None and writing is not None and writing < whole:
        first = whole - writing
    loading = min(_number(last, "load_duration", 1e-9) or 0.0, first or 0.0)
    return Timing(first and first - loading, prefill, decode or seen, cached, loading)
