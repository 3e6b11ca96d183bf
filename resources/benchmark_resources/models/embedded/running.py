"""An embedded model's server, from the side of the process that started it."""

import http.client
import json
import secrets
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from benchmark_resources.devices.cores import usual_threads
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.devices.processes import family, resident_megabytes
from benchmark_resources.sandbox.child import Child


@dataclass(frozen=True)
class Served:
    """What a server serves. `program` is a `llama-server`, or None for the binding."""

    program: str | None
    file: str
    name: str
    window: int | None


class RunningServer:
    """Starts a server within the `limiter`, if any, and waits for it. `address` is empty if it failed.

    `load_seconds` includes llama.cpp's warm-up. Prompt caches can be saved in the folder `caches`, if any.
    """

    def __init__(self, served: Served, limiter: Limiter | None, caches: Path | None) -> None:
        self.served, self.key = served, secrets.token_hex(16)
        settings = {
            **vars(served),
            "key": self.key,
            "caches": caches and f"{caches}/",
            "threads": limiter.threads if limiter else usual_threads(),
            # A GPU would escape the limits.
            "cpu_only": bool(limiter and (limiter.device.cores or limiter.device.ram)),
        }
        module = f"{__package__}.{'program' if served.program else 'server'}"
        started = time.perf_counter()
        self.child = limiter.start(module, settings) if limiter else Child(module, settings)
        try:
            self.address = self.child.announcement()
        except BaseException:
            self.child.close()
            raise
        self.load_seconds = time.perf_counter() - started
        self.loaded_megabytes = self.megabytes()

    def megabytes(self) -> float:
        return resident_megabytes(family([self.child.pid]))

    def prompt_cache(self, action: Literal["save", "restore", "erase"], file: str = "") -> bool:
        """Acts on the prompt cache, and says whether that worked. `file` is a name in `caches`."""
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=60)
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        with suppress(OSError, http.client.HTTPException), closing(connection):
            connection.request("POST", f"/slots/0?action={action}", json.dumps({"filename": file}), headers)
            return connection.getresponse().status == 200
        return False
