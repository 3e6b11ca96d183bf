"""One question's answer prompt, filled in from the texts of the templates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import Template, ascii_uppercase
from typing import Any

from benchmark_assets.strategies.prompting import object_of
from benchmark_tasks.data.chat import Request

ANSWERS: dict[str, dict[str, Any]] = {
    "ids": {"type": "array", "items": {"type": "string"}},
    "boolean": {"type": "boolean"},
    "number": {"type": "number"},
    "text": {"type": "string"},
    "list": {"type": "array", "items": {"type": "string"}},
    "open": {"type": "string"},
}


@dataclass(frozen=True)
class Prompt:
    """One task's prompt, with a gap for the context. It holds nothing of the answer."""

    system: str
    template: str
    values: Mapping[str, str]
    schema: Mapping[str, Any] | None

    def request(self, context: str) -> Request:
        user = Template(self.template).safe_substitute(self.values, context=context or self.values["empty"])
        user = user if context else user.lstrip()
        messages = ({"role": "system", "content": self.system}, {"role": "user", "content": user})
        return Request(messages if self.system else messages[1:], self.schema)


def prompt_of(
    texts: Mapping[str, str],
    question: str,
    answer_type: str,
    *,
    structured: bool,
    choices: Sequence[str] = (),
    asked_at: str | None = None,
    may_decline: bool = False,
    profile: str = "",
) -> Prompt:
    options = dict(zip(ascii_uppercase, choices, strict=False))
    question = "\n".join([question, *(f"{letter}. {choice}" for letter, choice in options.items())])
    if asked_at:
        question = Template(texts["dated"]).safe_substitute(date=asked_at, question=question)
    answer = {"type": "string", "enum": list(options)} if options else ANSWERS[answer_type]
    form = texts[answer_type] + f" {texts['decline']}" * may_decline
    system = Template(texts["system"]).safe_substitute(format=form)
    about = profile and Template(texts["profile"]).safe_substitute(profile=profile)
    return Prompt(
        "\n\n".join(filter(None, [system, about])),
        texts["question"],
        {"question": question, "format": form, "empty": texts["empty"]},
        object_of(answer=answer) if structured else None,
    )
