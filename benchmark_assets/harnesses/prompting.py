"""The answer prompt, from template files. Every strategy and harness uses the same one."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

from benchmark_assets.harnesses.prompt import Prompt, prompt_of
from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.text import read_text
from benchmark_tasks.suites.kinds import SUITE_KINDS, folder_of
from benchmark_tasks.suites.task import Task

BUILT_IN = Path(__file__).with_name("prompts")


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
        return prompt_of(
            self.texts,
            task.question,
            task.type,
            structured=self._structured,
            choices=task.choices,
            asked_at=task.asked_at,
            may_decline=task.may_decline,
            profile=task.profile,
        )
