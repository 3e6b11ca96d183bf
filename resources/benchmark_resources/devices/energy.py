"""The machine's energy counters, from Linux's powercap. Nothing is estimated."""

import os
from contextlib import suppress
from pathlib import Path

VARIABLE = "CTXBENCH_POWERCAP"


def _zones(folder: Path) -> list[Path]:
    """The zones to add up. A package holds its cores but not memory, `psys` both. MMIO zones are copies."""
    names = {zone: (zone / "name").read_text().strip() for zone in sorted(folder.glob("intel-rapl:*"))}
    apart = [zone for zone, name in names.items() if name.startswith(("package", "dram"))]
    return apart or [zone for zone, name in names.items() if name == "psys"]


class Energy:
    """Adds up the energy counters. They wrap within minutes to hours, so must be read more often."""

    def __init__(self) -> None:
        self._ranges: dict[Path, int] = {}
        self._last: dict[Path, int] = {}
        self._microjoules = 0
        with suppress(OSError, ValueError):
            zones = _zones(Path(os.environ.get(VARIABLE) or "/sys/class/powercap"))
            self._ranges = {zone: int((zone / "max_energy_range_uj").read_text()) for zone in zones}

    def joules(self) -> float | None:
        """Joules since the first reading. None if any counter is unreadable, as a part would pass for all."""
        try:
            now = {zone: int((zone / "energy_uj").read_text()) for zone in self._ranges}
        except (OSError, ValueError):
            return None
        for zone, before in self._last.items():
            self._microjoules += now[zone] - before + (self._ranges[zone] if now[zone] < before else 0)
        self._last = now
        return self._microjoules / 1e6 if now else None
