"""In the cell process: a lane's workspace, and the limits on a turn that has tools."""

import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

from benchmark_assets.runner.messages import Job
from benchmark_assets.strategies.acting import Bounds, Workspace
from benchmark_tasks.data.chat import Reply, Stopped


class Workspaces:
    """A lane has one workspace at a time, and loses it with the first job that does not follow on."""

    def __init__(self, folder: Path, always_on_disk: bool) -> None:
        self._folder, self._always_on_disk = folder, always_on_disk
        self._workspace: Workspace | None = None

    def clear(self) -> None:
        if self._workspace:
            shutil.rmtree(self._workspace.folder, ignore_errors=True)
        self._workspace = None

    def of(self, job: Job) -> Workspace:
        if not (job.follows and self._workspace):
            self.clear()
            self._workspace = Workspace(self._folder / f"ctxbench-{uuid.uuid4().hex}")
        workspace = self._workspace
        workspace.served, workspace.effects = job.served, []
        if job.files or self._always_on_disk:
            workspace.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path, text in job.files.items():
            (file := workspace.file(path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
        return workspace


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
