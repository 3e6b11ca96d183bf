"""A user's own questions about a repository."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from pathlib import Path

from benchmark_assets.kinds.code.git import printed, unescaped
from benchmark_assets.kinds.code.stored import content
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.ordering import in_turns
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import read_task_file


def _with_paths(task: Task, paths: Set[str], root: Path) -> Task:
    """Marks an answer that is made of paths, so that it is graded as one."""
    answer, found = [], False
    for item in task.answer if task.type in ("ids", "text") else ():
        path = re.sub(r":\d+$", "", item)
        line = item.removeprefix(path)
        plain = path.replace("\\", "/").removeprefix("./").removeprefix(f"{root}/")
        if (meant := printed(unescaped(path.strip('"')))) in paths:
            path, found = meant, True
        elif plain in paths:
            raise ValueError(f"write the path {path} as git prints it from the root: {plain}")
        answer.append(path + line)
    of = {"of": "paths" if task.type == "ids" else "place"}
    return task.model_copy(update={"answer": tuple(answer), "derivation": of}) if found else task


def own_tasks(
    file: Path, records: Sequence[Record], paths: Set[str], root: Path
) -> tuple[list[Task], list[str]]:
    """The behaviours take turns, as the generated types do."""
    read, saved = read_task_file(file), file.read_bytes()
    tracked = file.is_relative_to(root) and printed(bytes(file.relative_to(root))) in paths
    if tracked or any(content(record) == saved for record in records):
        raise CtxbenchError(
            f"{file} is committed in {root}, where the agent could read its answers. Move it out of the "
            "repository, and choose a `base` from after the commit that removes it."
        )
    groups = defaultdict(list)
    for task in read.tasks:
        try:
            marked = _with_paths(task, paths, root)
        except ValueError as error:
            raise CtxbenchError(f"{file}, line {read.lines[task.id]}: {error}.") from None
        groups[task.behaviour].append(marked.model_copy(update={"evidence": ()}))
    warnings = list(read.warnings)
    if any(task.evidence for task in read.tasks):
        warnings.append(f"{file}: `evidence` is not used in a `code` suite, where the agent finds its own.")
    return list(in_turns(groups.values())), warnings
