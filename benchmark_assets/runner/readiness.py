"""Brings a cell's processes up before an attempt, so that preparing and loading are no part of its cost."""

import shutil
import threading
from dataclasses import dataclass, field, replace

from benchmark_assets.runner.cell_process import CellProcess
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.gateway import Gateway
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError


@dataclass
class Readiness:
    """What goes over the device's memory before any question is asked is not tried again on this store."""

    gateway: Gateway
    limiter: Limiter
    process: CellProcess
    endpoint: Endpoint
    selector: Endpoint
    _refusal: Stopped | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def _overrun(self, during: str) -> Stopped | None:
        self.limiter.watch.sample()
        found = self.limiter.overrun()
        return found and replace(found, reason=f"While {during}: {found.reason}")

    def _weigh(self) -> Stopped | None:
        weights, ram = self.endpoint.weights_megabytes, self.limiter.device.ram
        if ram and weights > ram:
            return Stopped("does_not_fit", self.limiter.too_much(f"the weights alone are {weights:,.0f} MB"))
        return None

    def _open(self) -> Stopped | None:
        """Preparing has the device to itself. So whether it fits is the same for all that share its index."""
        index = self.process.setup.index
        if (preparing := not index.exists()) and self.limiter.device.ram:
            self.limiter.clear()
        broken = self.process.start()
        overrun = self._overrun("preparing" if preparing else "opening the strategy")
        if preparing and overrun:
            shutil.rmtree(index, ignore_errors=True)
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

    def _stopped(self) -> Stopped | None:
        reason = self.gateway.stopped.get(self.endpoint.name)
        return Stopped("error", reason, resumable=True) if reason else None

    def obstacle(self, follows: bool) -> Stopped | None:
        """Why an attempt cannot start. One that `follows` needs the process that its scenario began in."""
        with self._lock:
            if found := self._refusal or self._stopped():
                return found
            if overrun := self.limiter.overrun():
                if follows:
                    return replace(overrun, reason=f"Earlier in its scenario: {overrun.reason}")
                self.limiter.clear()
            if not self.process.is_up or self.endpoint.is_down:
                self._refusal = self._weigh() or (None if self.process.is_up else self._open())
                self._refusal = self._refusal or (self._load() if self.endpoint.is_down else None)
                self.limiter.watch.forget_load()
            return self._refusal or self._stopped()
