"""This machine's own readings, through psutil. One row for each interval, timed in UTC at its end."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Self

import psutil
from pydantic import Field, model_validator

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.origin import Live
from benchmark_tasks.data.readers.tables.table import Table

Readings = Mapping[str, float]


def _cpu() -> Readings:
    return {"CPU use (%)": psutil.cpu_percent()}


def _memory() -> Readings:
    memory = psutil.virtual_memory()
    return {"memory used (MB)": (memory.total - memory.available) / 1e6}


def _temperatures() -> Readings:
    """The hottest sensor of each chip, as a processor can have dozens."""
    chips = sorted(psutil.sensors_temperatures().items())
    return {f"{chip} temperature (°C)": max(each.current for each in found) for chip, found in chips if found}


def _battery() -> Readings:
    battery = psutil.sensors_battery()
    return {"battery charge (%)": battery.percent} if battery else {}


def _disk() -> Readings:
    disk = psutil.disk_io_counters()
    return {"disk reads (kB/s)": disk.read_bytes, "disk writes (kB/s)": disk.write_bytes} if disk else {}


def _network() -> Readings:
    net = psutil.net_io_counters()
    return {"network in (kB/s)": net.bytes_recv, "network out (kB/s)": net.bytes_sent} if net else {}


def _read(*sensors: Callable[[], Readings]) -> Readings:
    found: dict[str, float] = {}
    for sensor in sensors:
        with suppress(AttributeError, NotImplementedError, OSError, RuntimeError, psutil.Error):
            found |= sensor()  # psutil lacks the functions that a system has no use for
    return found


class Sensors(Live):
    seconds: Annotated[int, Field(ge=2, le=86_400)] = Field(
        default=60, description="How long each refresh samples."
    )
    interval: Annotated[int, Field(ge=1)] = Field(default=1, description="Seconds between readings.")

    @model_validator(mode="after")
    def _two_readings(self) -> Self:
        if self.seconds < 2 * self.interval:
            raise ValueError("`seconds` must be at least twice `interval`. Raise it")
        return self

    def __str__(self) -> str:
        return f"this machine's sensors, every {self.interval} s for {self.seconds} s"

    def fetch(self) -> Table:
        first = math.ceil(time.time())
        origin = time.monotonic() + first - time.time()
        time.sleep(max(0, origin - time.monotonic()))
        _read(_cpu)  # starts psutil's first interval
        before, then, rows = _read(_disk, _network), time.monotonic(), []
        for offset in range(self.interval, self.seconds + 1, self.interval):
            if (wait := origin + offset - time.monotonic()) < 0:
                continue  # a reading that the machine was too busy to take is a gap
            time.sleep(wait)
            counted, now = _read(_disk, _network), time.monotonic()
            rates = {
                name: (count - before[name]) / 1e3 / (now - then)
                for name, count in counted.items()
                if count >= before.get(name, math.inf)
            }
            before, then = counted, now
            readings = {**_read(_cpu, _memory), **rates, **_read(_temperatures, _battery)}
            moment = datetime.fromtimestamp(first + offset, UTC).strftime("%Y-%m-%d %H:%M:%S")
            rows.append({"time": moment, **{name: f"{value:.1f}" for name, value in readings.items()}})
        columns = tuple(dict.fromkeys(name for row in rows for name in row))
        if len(columns) < 2:
            raise CtxbenchError(f"{self}: psutil gave no reading. Check that this user may read them.")
        return Table(
            where=str(self),
            title="sensors",
            columns=columns,
            rows=[{name: row.get(name, "") for name in columns} for row in rows],
            places=[row["time"] for row in rows],
            provenance={"format": f"psutil {psutil.__version__}", "time_zone": "UTC"},
        )
