"""An attempt and its calls, as they were recorded."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.results.contract import BY_STRATEGY
from benchmark_assets.results.parquet import Row
from benchmark_partitions.models import Model
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.suite import NA

Json = Mapping[str, Any]

_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict", "maxOutputTokens")
_line_tokens = lru_cache(8192)(count_tokens)


def tokens_in(text: str) -> int:
    """Counts tokens by line, since records and system prompts recur. Without line ends, it errs low."""
    return sum(map(_line_tokens, text.split("\n")))


def squeezed(text: str) -> str:
    return " ".join(text.split())


def forms(text: str) -> list[str]:
    """A text as it is, and as a program that passes on JSON would write it."""
    escaped = (json.dumps(text, ensure_ascii=ascii_only)[1:-1] for ascii_only in (False, True))
    return list(dict.fromkeys([text, *escaped]))


def holds(whole: str, part: str) -> bool:
    """Whether `whole` has every line of `part`, in order, even if respaced, numbered or quoted."""
    if part in whole or any(form in whole for form in forms(part.strip())):
        return True
    whole, at = squeezed(whole), 0
    for line in filter(None, map(squeezed, part.splitlines())):
        if (at := whole.find(line, at)) < 0:
            return False
        at += len(line)
    return True


def _parsed(text: str | None) -> Json:
    with suppress(ValueError):
        if isinstance(value := json.loads(text or "{}"), dict):
            return value
    return {}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


class Call:
    """A recorded call. `request` reached the gateway, and `sent` left it, in the provider's own form."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.request, self.sent = _parsed(row["request"]), _parsed(row["sent"])
        self.messages: Sequence[Json] = self.request.get("messages", ())
        self.asked: Json = self.request.get("asked") or {}
        self.tools: list[str] = [tool["name"] for tool in self.request.get("tools", ())]

    @property
    def sent_texts(self) -> Iterator[str]:
        return _strings(self.sent) if self.sent else (message["content"] for message in self.messages)

    @cached_property
    def settings(self) -> Json:
        return {**self.sent, **self.sent.get("options", {}), **self.sent.get("generationConfig", {})}

    @property
    def limit(self) -> int | None:
        return next((self.settings[name] for name in _LIMITS if self.settings.get(name)), None)


@dataclass
class RecordedAttempt:
    """An attempt with the `calls` that got a reply. `context`, `prompt` and `model` are None if unknown."""

    row: Row
    calls: Sequence[Call]
    context: str | None
    prompt: Prompt | None
    model: Model | None

    @cached_property
    def answers(self) -> list[Call]:
        return [call for call in self.calls if call.row["stage"] == "answer"]

    @cached_property
    def account(self) -> Json:
        return _parsed(self.row["harness_account"])

    @property
    def played(self) -> bool:
        """Whether a policy played it, with no harness. Its context and reply then go to no model."""
        return self.row.get("harness") == NA

    @property
    def replied(self) -> bool:
        return self.row["reply"] is not None

    @property
    def by_strategy(self) -> bool:
        """Whether the runner took the strategy's own answer as the reply."""
        return self.row.get("answered_by") == BY_STRATEGY

    @property
    def reply_values(self) -> list[str]:
        return list(_strings(_parsed(self.row["reply"])))

    @property
    def cut_short(self) -> bool:
        """Whether the cell process ended after a model had replied, and so lost the context and its tools."""
        return bool(self.answers) and not self.replied and self.row["context_sha256"] is None

    @cached_property
    def sent(self) -> str:
        """All that went to the answering model. What a later call repeats is there once."""
        return "\n".join(dict.fromkeys(text for call in self.answers for text in call.sent_texts))

    @cached_property
    def delivered(self) -> bool:
        return self.context is not None and holds(self.sent, self.context)

    @cached_property
    def own_words(self) -> list[str]:
        """What the task itself puts to the model, longest first."""
        parts = [self.row["question"]]
        if self.prompt:
            parts += [self.prompt.system, *self.prompt.values.values()]
        return sorted(filter(None, parts), key=len, reverse=True)

    @cached_property
    def added(self) -> list[str]:
        """The lines that came from neither the task, its context, its declared tools nor the model."""
        context, lines = (self.context or "").strip(), dict[str, None]()
        plain = list(self.prompt.request(self.context or "").messages) if self.prompt else None
        if all(call.messages == plain for call in self.answers):
            return []
        known = {line.strip() for line in context.splitlines()}
        known.update(self.prompt.template.splitlines() if self.prompt else ())
        said: list[str] = []
        for call in self.answers:
            for message in call.messages:
                if message["role"] == "tool" and self.row["tools"]:
                    continue
                text = message["content"]
                for part in filter(None, (context, *self.own_words, *said)):
                    text = text.replace(part, "\n")
                lines.update(dict.fromkeys(map(str.strip, text.splitlines())))
            said.append((call.row["reply"] or "").strip())
        return [line for line in lines if line and line not in known]
