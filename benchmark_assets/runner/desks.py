"""In the cell process: a lane's workspace, and the limits on a turn that has tools."""

import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.runner.messages import Job
from benchmark_assets.strategies.acting import Bounds, Desk
from benchmark_tasks.data.chat import Reply, Stopped


class Desks:
    """A lane has one desk at a time, and loses it with the first job that does not follow on."""

    def __init__(self, folder: Path, always_on_disk: bool) -> None:
        self._folder, self._always_on_disk = folder, always_on_disk
        self._desk: Desk | None = None

    def clear(self) -> None:
        if self._desk:
            shutil.rmtree(self._desk.workspace, ignore_errors=True)
        self._desk = None

    def of(self, job: Job) -> Desk:
        if not (job.follows and self._desk):
            self.clear()
            self._desk = Desk(self._folder / f"ctxbench-{uuid.uuid4().hex}")
        desk = self._desk
        desk.served, desk.effects = job.served, []
        if job.files or self._always_on_disk:
            desk.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path, text in job.files.items():
            (file := desk.file(path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
        return desk


@dataclass
class Steps:
    """Ends a loop before the tools of its last reply are run, since no model would see their results."""

    bounds: Bounds
    replies: int = 0
    tool_calls: int = 0

    def before(self) -> None:
        if self.replies >= self.bounds.steps or self.tool_calls > self.bounds.tool_calls:
            limits = f"{self.bounds.steps} steps or {self.bounds.tool_calls} tool calls"
            raise Stopped("truncated", f"The model had given no answer at the limit of {limits}.")

    def after(self, reply: Reply) -> Reply:
        self.replies += 1
        self.tool_calls += len(reply.tool_calls)
        if reply.tool_calls:
            self.before()
        return reply
