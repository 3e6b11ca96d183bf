"""The real model on a 150 MB and a 2 GB device, and the reported peak against an independent reading.

    python tests/benchmarks/device_memory.py

The reading shares no code with ctxbench. It finds the cell process and the model server in the process table,
and adds up their page tables, from /proc/PID/smaps_rollup, twenty times a second. Linux only.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from project import BIN, Project, environment

OF_THE_CELL = re.compile(r"cell_main|embedded\.(server|program)|llama-server")


def reading(run):
    """Megabytes resident, and with each shared page divided among those that share it."""
    sums = {"Rss": 0, "Pss": 0}
    with suppress(psutil.Error):
        for process in run.children(recursive=True):
            with suppress(psutil.Error, OSError, TypeError):
                if OF_THE_CELL.search(" ".join(process.cmdline())):
                    pages = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
                    for name in sums:
                        sums[name] += int(re.search(rf"^{name}: +(\d+)", pages, re.M)[1]) / 1024
    return tuple(sums.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="ibm-granite/granite-4.0-350m")
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder) / "project")
        limits = {"cores": options.cores, "context_window": 2048}
        devices = {size: {"ram": size, **limits} for size in ("150MB", "2GB")}
        project.study(models={"m": {"embedded": options.model}}, strategies=["lookup"], devices=devices)
        run = psutil.Popen(
            [BIN / "ctxbench", "run"], cwd=project.path, env=environment(), stdout=subprocess.DEVNULL
        )
        readings = []
        while run.poll() is None:
            readings.append(reading(run))
            time.sleep(0.05)
        assert run.returncode == 0
        found = project.rows(
            """select device, status, enforcement as how, count(*) as attempts, max(peak_rss_mb) as peak,
            any_value(reason) as reason from attempts group by all order by all"""
        )
    for row in found:
        print("{device}: {attempts} {status} ({how}).".format(**row), row["reason"] or "")
    peak, (resident, shared) = max(row["peak"] or 0 for row in found), map(max, zip(*readings, strict=True))
    print(f"Reported peak {peak:,.0f} MB.")
    for name, megabytes in (("resident", resident), ("proportional", shared)):
        print(f"Independent, {name}: {megabytes:,.0f} MB. The report is {peak / megabytes - 1:+.1%} from it.")


if __name__ == "__main__":
    main()
