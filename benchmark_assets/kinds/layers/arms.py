"""The suite's strategies. Each adds one thing to the one before, but the last two are rival memories."""

import re
from collections.abc import Iterator

from benchmark_assets.kinds.layers.tools import CALCULATE, CALL_API, REMEMBER, SCHEDULE_JOB, WRITE_FILE
from benchmark_assets.strategies.acting import Acting, Workspace
from benchmark_assets.strategies.protocol import Context, Query


def _named(query: Query, workspace: Workspace) -> list[str]:
    """The workspace's files that the question mentions."""
    files = (file for file in workspace.folder.rglob("*") if file.is_file())
    paths = {file.relative_to(workspace.folder).as_posix() for file in files}
    return sorted(paths.intersection(re.findall(r"[\w/-]+\.\w+", query.question)))


class RawPath(Acting):
    """The unfair baseline: it is told where a file is, and cannot open it."""

    def select_at(self, query: Query, workspace: Workspace) -> Context:
        return Context("\n".join(f"File {path}" for path in _named(query, workspace)))


class RawText(Acting):
    """Gives the model the text of each file that the task names, and no tools."""

    def _parts(self, query: Query, workspace: Workspace) -> Iterator[str]:
        for path in _named(query, workspace):
            yield f"File {path}:\n{workspace.file(path).read_bytes().decode(errors='replace').strip()}"

    def select_at(self, query: Query, workspace: Workspace) -> Context:
        return Context(
            "\n\n".join(self._parts(query, workspace)), tools=tuple(each.tool for each in self.actions)
        )


class Wiped(RawText):
    """Gives the files' text and four tools, and keeps nothing between tasks."""

    actions = (CALCULATE, WRITE_FILE, CALL_API, SCHEDULE_JOB)


class WithHistory(Wiped):
    """Gives text and tools, and keeps the workspace and the conversation through a scenario."""

    lifetime = "scenario"
    keeps_history = True


class WithMemory(RawText):
    """Gives text and tools, and keeps the workspace and the notes that the model chose to save."""

    lifetime = "scenario"
    actions = (*Wiped.actions, REMEMBER)

    def _parts(self, query: Query, workspace: Workspace) -> Iterator[str]:
        if workspace.notes:
            yield "\n".join(
                ["You remember:", *(f"- {name}: {value}" for name, value in workspace.notes.items())]
            )
        yield from super()._parts(query, workspace)
