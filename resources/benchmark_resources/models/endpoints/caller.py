"""Sends one request through LiteLLM, once, and says exactly what happened."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

from benchmark_partitions.models import Model
from benchmark_resources.models.endpoints.events import ended, interrupted, refusal, served_model
from benchmark_resources.models.endpoints.failures import Failure, failure_of
from benchmark_resources.models.endpoints.http_client import Exchange, RecordingClient, one_request
from benchmark_resources.models.endpoints.library import completion, introduce, litellm
from benchmark_resources.models.endpoints.outcome import Outcome
from benchmark_resources.models.endpoints.target import OLLAMA, Target
from benchmark_resources.models.endpoints.thinking import template_switch, thoughts
from benchmark_resources.models.endpoints.timing import timing_of
from benchmark_resources.models.endpoints.usage import normalised, raw_usage, stated_cost
from benchmark_resources.secrets import Redactor
from benchmark_tasks.data.chat import Reply, Request, ToolCall

LONGEST_MESSAGE = 500

_WRONG_ROUTE = Failure(
    "fatal",
    "This is Ollama's OpenAI-style route, which cuts long prompts silently. Write `litellm: ollama/NAME`.",
)


@cache
def _lasting_client() -> RecordingClient:
    return RecordingClient()


class Caller:
    def __init__(
        self, model: Model, target: Target, window: int | None, redact: Redactor, is_llama: bool
    ) -> None:
        self._model, self._target, self._redact = model, target, redact
        self._clients: list[RecordingClient] = []
        self._idle: list[Any] = []
        self._additions: dict[str, object] = {}
        if target.provider == OLLAMA:
            self._additions |= {"truncate": False, "shift": False}
        if target.is_openrouter:
            self._additions["provider"] = {"allow_fallbacks": False}
        if (is_llama or target.provider == "hosted_vllm") and (switch := template_switch(model)):
            self._additions["chat_template_kwargs"] = switch
        self._settings = self._fixed_settings(window)

    def _fixed_settings(self, window: int | None) -> dict[str, Any]:
        model, target, library = self._model, self._target, litellm()
        settings: dict[str, Any] = {
            "model": target.name,
            "api_base": target.base_url,
            "api_key": target.key,
            "timeout": model.timeout,
            "max_retries": 0,
            "num_retries": 0,
        }
        if target.provider == "azure":  # it goes through OpenAI's SDK, which keeps its client for good
            library.client_session = _lasting_client()
        if target.provider == OLLAMA:
            settings["num_ctx"] = window
            if not model.params.keys() & {"repeat_penalty", "frequency_penalty"}:
                # Ollama's own, 1.1, works against copying IDs from a context.
                settings["repeat_penalty"] = 1.0
        if target.provider in ("openai", OLLAMA) and target.base_url:
            introduce(target.name)
        if model.thinking:
            settings["reasoning_effort"] = model.thinking
            if target.provider in ("openai", "openrouter"):
                settings["allowed_openai_params"] = ["reasoning_effort"]
        if model.stream:
            settings |= {"stream": True, "stream_options": {"include_usage": True}}
        return {key: value for key, value in settings.items() if value is not None}

    @contextmanager
    def _client(self) -> Iterator[dict[str, Any]]:
        """The setting for a client that no other call is using.

        In a shared pool, each request polls every idle connection, and may close one that was just taken.
        """
        if self._target.provider == "azure":
            yield {}
            return
        try:
            handler = self._idle.pop()
        except IndexError:
            self._clients.append(client := RecordingClient(trust_env=not self._target.on_loopback))
            handler = litellm().HTTPHandler(client=client)
        try:
            yield {"client": handler}
        finally:
            self._idle.append(handler)

    def _complete(self, request: Request, max_output: int, temperature: float | None) -> Reply:
        settings = {**deepcopy(self._model.params), **self._settings, "max_tokens": max_output}
        settings |= {} if temperature is None else {"temperature": temperature}
        settings |= deepcopy(request.response_format())
        if request.tools:
            settings["tools"] = deepcopy(request.functions())
        messages = [dict(deepcopy(message)) for message in request.messages]
        with self._client() as client:
            response = completion(messages=messages, **settings | client)
        if self._model.stream:
            choices = [choice for chunk in response for choice in chunk.choices]
            parts = [choice.delta for choice in choices]
        else:
            choices = response.choices[:1]
            parts = [choices[0].message]
        return Reply(
            self._redact("".join(part.content or "" for part in parts)),
            any(choice.finish_reason == "length" for choice in choices),
            self._tool_calls(parts),
        )

    def _tool_calls(self, parts: Sequence[Any]) -> tuple[ToolCall, ...]:
        """Joins tool calls that a stream sends in pieces, by index. Gemini gives all its calls one index."""
        calls: list[list[str]] = []
        latest: dict[int, list[str]] = {}
        for piece in (piece for part in parts for piece in part.tool_calls or ()):
            call = latest.get(index := piece.index if self._model.stream else len(calls))
            if call is None or (piece.function.name and call[1] and piece.id not in (None, "", call[0])):
                calls.append(call := ["", "", ""])
                latest[index] = call
            call[0], call[1] = call[0] or piece.id or "", call[1] or piece.function.name or ""
            call[2] += piece.function.arguments or ""
        return tuple(ToolCall(*map(self._redact, call)) for call in calls)

    def _failure(self, exchange: Exchange, error: Exception | None, request: Request) -> Failure:
        address = self._target.base_url or self._target.provider
        failure = failure_of(exchange, error, address, had_schema=request.schema is not None)
        message = self._redact(failure.message)
        if len(message) > LONGEST_MESSAGE:  # the cure is at the end
            message = f"{message[: LONGEST_MESSAGE - 150]} … {message[-140:]}"
        return replace(failure, message=message)

    def send(self, request: Request, max_output: int, temperature: float | None) -> Outcome:
        reply, error = None, None
        started = time.perf_counter()
        with one_request(self._model.timeout, self._additions) as exchange:
            try:
                reply = self._complete(request, max_output, temperature)
            except Exception as raised:  # LiteLLM's types say less than the exchange does
                error = raised
        seconds = time.perf_counter() - started
        if exchange.arrivals and not exchange.broke:
            seconds = exchange.arrivals[-1][0]  # without LiteLLM's own time, which is long on a first call
        events = exchange.events
        whole = not (exchange.broke or exchange.error or interrupted(events))
        if self._model.stream and events and not ended(events):
            whole = False
        result = reply if reply and whole else self._failure(exchange, error, request)
        if cause := refusal(events):
            said = self._redact(" ".join(cause.split()))[:LONGEST_MESSAGE]
            result = Failure("filtered", f"The provider refused or filtered the reply: {said}", True)
        if events and events[0].get("system_fingerprint") == "fp_ollama" and not self._model.context_window:
            result = _WRONG_ROUTE
        raw = raw_usage(events)
        served, usage = served_model(events), normalised(raw) if whole else None
        in_text = reply is not None and reply.text.lstrip().startswith("<think>")
        return Outcome(
            result=result,
            seconds=seconds,
            usage=usage,
            raw_usage=self._redact(json.dumps(raw)) if raw else None,
            served_model=served and self._redact(served),
            sent=exchange.sent and self._redact(exchange.sent),
            received=exchange.received and self._redact(exchange.received),
            timing=timing_of(exchange, usage, self._model.stream),
            stated_cost=stated_cost(raw) if whole and self._target.is_openrouter else None,
            thought=bool(in_text or (usage and usage.reasoning_tokens) or thoughts(events)),
        )

    def close(self) -> None:
        for client in self._clients:
            client.close()
