"""Keeps a cell's embedded server for the next cell, where that cell is then measured as on a new one."""

import shutil
import weakref
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_partitions.devices import Device
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.devices.watch import Pids
from benchmark_resources.models.embedded.running import RunningServer, Served
from benchmark_tasks.data.files import digest, replacing

# Long prompts leave a server larger for good. A cell takes over one that is at most this much larger than
# the cell has been seen to make it. That is half of the least difference in memory that the advice counts.
SLACK_MEGABYTES = 16

# No more prompt caches are saved once they take this much.
MOST_SAVED_BYTES = 2**29


class Standby:
    """Holds one idle server with its limiter, and the prompt caches of cells that have more tasks to come.

    A `cell` is any name that differs between cells. No cell is given another's cache.
    """

    def __init__(self) -> None:
        self._idle: tuple[RunningServer, Limiter] | None = None
        self._holding, self._folders = ExitStack(), ExitStack()
        self._needs: dict[tuple[str, Served], float] = {}
        self._handed_megabytes = 0.0
        for stack in (self._folders, self._holding):
            weakref.finalize(self, stack.close)

    @cached_property
    def caches(self) -> Path:
        return Path(self._folders.enter_context(TemporaryDirectory(prefix="ctxbench-")))

    def take(
        self, cell: str, served: Served | None, device: Device, theirs: Pids
    ) -> tuple[RunningServer | None, Limiter]:
        """The idle server with its limiter, if they suit the cell. Else it ends them, and makes a limiter."""
        if self._idle:
            server, limiter = self._idle
            same = server.served == served and limiter.device.workshop == device.workshop
            most = self._needs.get((cell, server.served), server.loaded_megabytes) + SLACK_MEGABYTES
            if same and server.child.alive() and (held := server.megabytes()) <= most:
                self._idle, self._handed_megabytes = None, held
                self._holding.pop_all()
                limiter.resume(device, theirs)
                return server, limiter
        self.end_server()
        self._handed_megabytes = 0.0
        return None, Limiter(device, theirs)

    def keep(self, cell: str, server: RunningServer | None, limiter: Limiter, comes_back: bool) -> None:
        """Takes charge of a cell's server and limiter. It ends them, unless another cell could use them."""
        self.end_server()
        self._holding.enter_context(closing(limiter))
        if server:
            self._holding.enter_context(closing(server.child))
        if not (server and server.child.alive()) or limiter.overrun():
            self.end_server()
            return
        limiter.pause(server.child)
        # What a server held when it was handed over says nothing of this cell.
        if (held := server.megabytes()) > self._handed_megabytes + SLACK_MEGABYTES:
            self._needs[cell, server.served] = held
        if comes_back:
            self._save(cell, server)
        if server.prompt_cache("erase"):
            self._idle = server, limiter
        else:
            self.end_server()

    def _file(self, cell: str, server: RunningServer) -> Path:
        return self.caches / digest([cell, vars(server.served)])

    def _save(self, cell: str, server: RunningServer) -> None:
        """The file is copied, since a cgroup charges what the server wrote to every later cell."""
        draft, saved = self.caches / "draft", sum(each.stat().st_size for each in self.caches.iterdir())
        if saved < MOST_SAVED_BYTES and server.prompt_cache("save", draft.name):
            with suppress(OSError), replacing(self._file(cell, server)) as copy:
                shutil.copyfile(draft, copy)
        draft.unlink(missing_ok=True)

    def restore(self, cell: str, server: RunningServer) -> None:
        """Gives a cell the prompt cache that it left, so that it goes on as if it had never stopped."""
        if (file := self._file(cell, server)).exists():
            server.prompt_cache("restore", file.name)
            file.unlink()

    def end_server(self) -> None:
        self._idle = None
        self._holding.close()

    def close(self) -> None:
        self.end_server()
        self._folders.close()
        vars(self).pop("caches", None)
