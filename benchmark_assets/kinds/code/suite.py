"""Questions about a git repository, which an agent answers with tools."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import Field

from benchmark_assets.kinds.code import marking, sample, typescript
from benchmark_assets.kinds.code.capture import read_repository, repository_state, uncommitted
from benchmark_assets.kinds.code.catalog import STRATEGIES
from benchmark_assets.kinds.code.generate import TYPES, Generator
from benchmark_assets.kinds.code.own_tasks import own_tasks
from benchmark_assets.kinds.code.repository import Repository, opened
from benchmark_assets.kinds.code.stored import SUBMODULE
from benchmark_assets.kinds.code.tools.delivered import tool_use
from benchmark_assets.kinds.code.verify import disagreements
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.settings import StudyPath
from benchmark_tasks.data.snapshot import Check, Snapshot
from benchmark_tasks.suites.suite import Built, Played, Scaled, Suite
from benchmark_tasks.suites.task import Task

_LABELS = re.compile(r"(.*/)?suites/[^/]+/labels/[0-9a-f]{64}\.jsonl")


def has_files(records: Sequence[Record]) -> str | None:
    return None if any(record.kind == "file" for record in records) else "HEAD holds no files. Commit some."


def holds_no_answers(records: Sequence[Record]) -> str | None:
    if found := next(filter(None, (_LABELS.fullmatch(record.name) for record in records)), None):
        return (
            f"The ctxbench home {found[1] or './'} is committed, so the agent could read its answers. "
            "Remove it from git, add it to .gitignore, and choose a `base` from after that commit."
        )
    return None


class CodeSuite(Suite):
    default_strategies = tuple(STRATEGIES)
    takes = ("tasks", "plugins", "mcp_servers")
    structured = False
    record_unit = "git entries"
    scale_unit = "files"
    default_allowance = 200_000

    data: StudyPath = Field(description="The top folder of a git repository, or sample:code.")
    base: Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")] | None = Field(
        default=None,
        description="The revision that changes are counted from: by default HEAD~1, or HEAD if it has no "
        "parent.",
    )
    tasks_per_behaviour: Annotated[int, Field(gt=0, le=500)] = Field(
        default=4, description="Generated tasks of each of the five types."
    )

    def capture(self) -> Capture:
        if self.data != sample.PATH:
            return read_repository(self.data, self.base)
        with TemporaryDirectory() as folder:
            sample.write_sample(Path(folder))
            return read_repository(Path(folder), self.base)

    def watched(self, data: Path) -> Path:
        return data / ".git/logs/HEAD"  # only what is committed is read

    def source_state(self) -> object:
        return None if self.data == sample.PATH else repository_state(self.data, self.base)

    def checks(self) -> Mapping[str, Check]:
        return {"has_files": has_files, "holds_no_answers": holds_no_answers}

    def build(self, snapshot: Snapshot, records: Sequence[Record], seed: int) -> Built:
        with opened(records) as repository:
            if self.tasks:
                paths = {*repository.paths, *(change.old for change in repository.changes)}
                tasks, warnings = own_tasks(self.tasks, records, paths, self.data)
            else:
                tasks, warnings = self._generated(repository, seed)
            if not repository.base_is_ancestor:
                warnings.append(
                    "`base` is not an ancestor of HEAD, so its own later changes count as changes."
                )
        if submodules := [record.name for record in records if record.fields.get("mode") == SUBMODULE]:
            warnings.append(f"Submodules are left out, and the agent sees empty folders: {some(submodules)}.")
        if not self.snapshot and (edited := uncommitted(self.data)):
            head = snapshot.provenance["head"][:12]
            warnings.append(
                f"The suite is of commit {head}. Uncommitted changes are left out: {some(edited)}."
            )
        return Built(tasks, [Scaled(len(repository.paths), records, ())], warnings)

    def _generated(self, repository: Repository, seed: int) -> tuple[list[Task], list[str]]:
        tasks, warnings = Generator(repository, seed, self.tasks_per_behaviour).tasks(), []
        if repository.without_parser:
            cure = f"To have questions about its TypeScript files, {typescript.lacking()}."
            if not any(repository.sources.values()):
                raise CtxbenchError(f"{self.data} has no Python files. {cure}")
            warnings.append(f"Only the repository's Python is parsed. {cure}")
        if unparsed := repository.unparsed:
            warnings.append(f"No answer rests on these files, which could not be parsed: {some(unparsed)}.")
        if not tasks:
            problem = f"{self.data} has no Python or TypeScript to ask about, and no changes since `base`."
            raise CtxbenchError(" ".join([problem, *warnings, "Give an earlier `base`, or a task file."]))
        made = Counter(task.behaviour for task in tasks)
        if short := [f"{name} ({made[name]})" for name in TYPES if made[name] < self.tasks_per_behaviour]:
            more = " An earlier `base` may give more." * (not all(made[name] > 1 for name in TYPES[3:]))
            warnings.append(f"The repository supports fewer tasks than asked for: {some(short)}.{more}")
        return tasks, warnings

    def verify(self, store: Store, tasks: Sequence[Task]) -> list[str]:
        return disagreements(store, tasks)

    def measure(self, task: Task, played: Played) -> Mapping[str, Any]:
        return tool_use(played.calls)

    def score(self, task: Task, reply: str, snapshot: Snapshot) -> float:
        return marking.score(task, reply)

    def grade(self, task: Task, reply: str, snapshot: Snapshot) -> bool:
        return marking.score(task, reply) == 1

    def harnesses_for(self, strategy: str, listed: Sequence[str]) -> Sequence[str]:
        return ["langgraph"]
