"""Where a cell's attempts on one store run: its process, its models and its device's limits."""

import shutil
import threading
from dataclasses import dataclass, field, replace
from typing import Any

from benchmark_assets.runner.asking import Metered
from benchmark_assets.runner.cell_process import CellProcess, Died
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.runner.reuse import Archive, Earlier
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_resources.tracing.protocol import LazyTrace, Tracer
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError


@dataclass
class Station:
    """Brings the processes up before an attempt, so that preparing and loading are no part of its cost.

    What goes over the device's memory before any question is asked is not tried again on this store.
    `inherited` says that the processes are those of an earlier store.
    """

    work: Workload
    cell: Cell
    gateway: Gateway
    tracer: Tracer
    archive: Archive
    endpoint: Endpoint
    selector: Endpoint
    limiter: Limiter
    process: CellProcess
    evidence: Evidence
    inherited: bool = False
    _refusal: Stopped | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def about(self, attempt: Attempt, round: int) -> dict[str, Any]:
        """The columns that say which attempt a row or a trace is of."""
        place = {"task_id": attempt.task.id, "scale": attempt.store.scale, "repeat": attempt.repeat}
        whose = {"attempt_id": attempt.id, "round": round, "suite": self.work.name, "cell": self.cell.key}
        return whose | place | vars(self.cell)

    def metered(self, attempt: Attempt, round: int, earlier: Earlier) -> Metered:
        """The attempt's handle to the models. One that only repeats an earlier result leaves no trace."""
        question, about = self.gateway.redact(attempt.task.question), self.about(attempt, round)
        trace = (
            LazyTrace(self.tracer, question, about)
            if earlier.results
            else self.tracer.attempt(question, about)
        )
        owner = Owner(attempt.id, round, self.work.name, self.cell.key)
        meter = Meter(self.gateway, self.endpoint, owner, attempt.allowance, trace, earlier.replies())
        return Metered(meter, self.selector)

    def overrun(self) -> Stopped | None:
        """What an earlier store or cell left in memory must not count, so its processes give no verdict."""
        if (found := self.limiter.overrun()) and (self.inherited or self.limiter.inherited):
            raise Died(found.reason)
        return found

    def _overrun(self, during: str) -> Stopped | None:
        self.limiter.watch.sample()
        found = self.overrun()
        return found and replace(found, reason=f"While {during}: {found.reason}")

    def _weigh(self) -> Stopped | None:
        weights, ram = self.endpoint.weights_megabytes, self.limiter.device.ram
        if ram and weights > ram:
            return Stopped("does_not_fit", self.limiter.too_much(f"the weights alone are {weights:,.0f} MB"))
        return None

    def _open(self) -> Stopped | None:
        """Preparing has the device to itself. So whether it fits is the same for all that share its index."""
        index = self.process.setup.index
        preparing = not self.process.setup.is_prepared
        # Beside what is inherited it is tried first, since going over then gives no verdict.
        inherited = self.inherited or (self.limiter.inherited and self.endpoint.is_down)
        if preparing and self.limiter.device.ram and not inherited:
            self.limiter.clear()
        broken = self.process.start()
        self.limiter.watch.sample()
        if preparing and self.limiter.overrun():
            shutil.rmtree(index, ignore_errors=True)
        overrun = self._overrun("preparing" if preparing else "opening the strategy")
        if preparing and self.selector is not self.endpoint:
            self.selector.unload()  # a cell that finds the index ready may never load it
        return overrun or broken

    def _load(self) -> Stopped | None:
        try:
            self.endpoint.connect()
        except CtxbenchError as error:
            self.gateway.stop(self.endpoint.name, str(error))
        except Stopped:
            pass  # it went over, which is told below
        return self._overrun("loading the model")

    def _stopped(self, needs_model: bool) -> Stopped | None:
        reason = needs_model and self.gateway.stopped.get(self.endpoint.name)
        return Stopped("error", reason, resumable=True) if reason else None

    def prepare(self, follows: bool, needs_model: bool = True) -> Stopped | None:
        """Opens the strategy and loads the model, or says why an attempt cannot start.

        One that `follows` needs the process that its scenario began in. A model that may not be needed
        loads at its first call, unless it counts against a limit on memory.
        """
        with self._lock:
            if found := self._refusal or self._stopped(needs_model):
                return found
            if overrun := self.overrun():
                if follows:
                    return replace(overrun, reason=f"Earlier in its scenario: {overrun.reason}")
                self.limiter.clear()
            loads = bool(needs_model or self.limiter.device.ram)
            if not self.process.is_up or (loads and self.endpoint.is_down):
                self._refusal = self._weigh() or (None if self.process.is_up else self._open())
                self._refusal = self._refusal or (self._load() if loads and self.endpoint.is_down else None)
                self.limiter.watch.forget_load()
            return self._refusal or self._stopped(needs_model)
