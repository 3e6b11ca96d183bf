"""The answer prompt, from template files. Every strategy and harness uses the same one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template, ascii_uppercase
from typing import Any

from benchmark_assets.strategies.prompting import object_of
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.text import read_text
from benchmark_tasks.suites.kinds import SUITE_KINDS, folder_of
from benchmark_tasks.suites.task import Task

BUILT_IN = Path(__file__).with_name("prompts")

_ANSWERS: dict[str, dict[str, Any]] = {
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


class Prompts:
    """A file in the kind's `prompts` folder replaces the general one. One in `own` beats both.

    `kept` has the `texts` of an earlier day, for attempts that were made with them.
    """

    def __init__(
        self, own: Path | None = None, kind: str = "", kept: Mapping[str, str] | None = None
    ) -> None:
        self._structured = not kind or SUITE_KINDS.load(kind).structured
        folders = [BUILT_IN, folder_of(kind) / "prompts"] if kind else [BUILT_IN]
        files = {file.name: file for folder in folders for file in folder.glob("*.txt")}
        if own and not own.is_dir():
            raise CtxbenchError(
                f"{own} is not a folder. Give one that holds any of {some(sorted(files), len(files))}."
            )
        for file in own.glob("[!.]*.[tT][xX][tT]") if own else ():
            if file.name.lower() not in files:
                raise CtxbenchError(
                    f"{file} is not a prompt's name. Did you mean {nearest(file.name, files)}?"
                )
            files[file.name.lower()] = file
        self.texts = {name.removesuffix(".txt"): read_text(file, 1).strip() for name, file in files.items()}
        self.texts |= kept or {}
        used = set(Template(self.texts["question"]).get_identifiers())
        if not {"context", "question"} <= used <= {"context", "question", "format"}:
            raise CtxbenchError(
                f"{files['question.txt']} must hold $context and $question, and may hold $format."
            )

    def of(self, task: Task) -> Prompt:
        options = dict(zip(ascii_uppercase, task.choices, strict=False))
        question = "\n".join([task.question, *(f"{letter}. {choice}" for letter, choice in options.items())])
        if task.asked_at:
            question = Template(self.texts["dated"]).safe_substitute(date=task.asked_at, question=question)
        answer = {"type": "string", "enum": list(options)} if options else _ANSWERS[task.type]
        form = self.texts[task.type] + f" {self.texts['decline']}" * task.may_decline
        system = Template(self.texts["system"]).safe_substitute(format=form)
        profile = task.profile and Template(self.texts["profile"]).safe_substitute(profile=task.profile)
        return Prompt(
            "\n\n".join(filter(None, [system, profile])),
            self.texts["question"],
            {"question": question, "format": form, "empty": self.texts["empty"]},
            object_of(answer=answer) if self._structured else None,
        )
