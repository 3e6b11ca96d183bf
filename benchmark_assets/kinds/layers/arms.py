"""Each arm adds one thing to the one before, except that the last two are two kinds of memory."""

import re
from collections.abc import Iterator

from benchmark_assets.kinds.layers.tools import CALCULATE, CALL_API, REMEMBER, SCHEDULE_JOB, WRITE_FILE
from benchmark_assets.strategies.acting import Acting, Desk
from benchmark_assets.strategies.protocol import Context, Query


def _named(query: Query, desk: Desk) -> list[str]:
    """The workspace's files that the question mentions."""
    files = (file for file in desk.workspace.rglob("*") if file.is_file())
    paths = {file.relative_to(desk.workspace).as_posix() for file in files}
    return sorted(paths.intersection(re.findall(r"[\w/-]+\.\w+", query.question)))


class RawPath(Acting):
    """The unfair baseline: it is told where a file is, and cannot open it."""

    def select_at(self, query: Query, desk: Desk) -> Context:
        return Context("\n".join(f"File {path}" for path in _named(query, desk)))


class RawText(Acting):
    def _parts(self, query: Query, desk: Desk) -> Iterator[str]:
        for path in _named(query, desk):
            yield f"File {path}:\n{desk.file(path).read_bytes().decode(errors='replace').strip()}"

    def select_at(self, query: Query, desk: Desk) -> Context:
        return Context("\n\n".join(self._parts(query, desk)), tools=tuple(each.tool for each in self.actions))


class Wiped(RawText):
    actions = (CALCULATE, WRITE_FILE, CALL_API, SCHEDULE_JOB)


class WithHistory(Wiped):
    lifetime = "scenario"
    keeps_history = True


class WithMemory(RawText):
    """Only what the model chose to save comes back."""

    lifetime = "scenario"
    actions = (*Wiped.actions, REMEMBER)

    def _parts(self, query: Query, desk: Desk) -> Iterator[str]:
        if desk.notes:
            yield "\n".join(["You remember:", *(f"- {name}: {value}" for name, value in desk.notes.items())])
        yield from super()._parts(query, desk)
