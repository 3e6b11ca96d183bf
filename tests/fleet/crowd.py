"""Workers, started as a user would. Each has its own key, by which the model can tell them apart."""

import subprocess
import threading

from fleet.servers import PASSWORDS, until
from project import BIN, environment


class Workers:
    def __init__(self, project):
        self.project, self.processes = project, {}

    def log(self, name):
        return self.project.path.parent / f"{name}.log"

    def start(self, *names):
        for name in names:
            with self.log(name).open("w") as log:
                self.processes[name] = subprocess.Popen(
                    [BIN / "ctxbench", "fleet", "worker", name, "--home", self.project.home().path],
                    cwd=self.project.path,
                    env=environment(**PASSWORDS, MY_KEY=f"key-of-{name}"),
                    stderr=log,
                )
        for name in names:
            until(lambda name=name: "ready" in self.log(name).read_text() or self.processes[name].poll())
            assert self.processes[name].poll() is None, self.log(name).read_text()

    def close(self):
        for process in self.processes.values():
            process.terminate()
        return [process.wait() for process in self.processes.values()]


class Visits(list):
    """Stands in for a scripted server's own list, so that its script can tell who is calling."""

    def __init__(self):
        self._on_this_thread = threading.local()

    def append(self, visit):
        self._on_this_thread.visit = visit
        super().append(visit)

    def caller(self):
        return _caller(self._on_this_thread.visit)


def _caller(visit):
    return visit.headers["authorization"].removeprefix("Bearer key-of-")


def callers(model):
    return [_caller(visit) for visit in model.visits if visit.path.endswith("/chat/completions")]
