"""How often a second table in one file is noticed, and how often one table is taken for two.

    python tests/benchmarks/second_tables.py [--tuning] FOLDER...

Each folder has a `questions.jsonl`, whose lines name a CSV file under `data`. Pairs of held-out tables are
saved one under the other, as a spreadsheet saves them. `--tuning` takes tuning tables instead.
"""

import csv
import hashlib
import json
import sys
from collections import Counter
from pathlib import Path
from random import Random

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.grid import table_of_grid
from benchmark_tasks.data.readers.tables.settings import TableSettings

DRAWS = 300
Grid = list[list[str]]


def outcome(grid: Grid) -> str:
    width = max(map(len, grid))
    rows = enumerate((row + [""] * (width - len(row)) for row in grid), 1)
    try:
        warning = table_of_grid(rows, TableSettings(), "", "").provenance.get("warning", "")
    except CtxbenchError:
        return "refused"
    return "warned" if "second table" in warning else "read"


def main(folders: list[Path], tuning: bool) -> None:
    chosen, draw = [], Random(0)
    for folder in folders:
        lines = (folder / "questions.jsonl").read_bytes().splitlines()
        for name in sorted({json.loads(line)["data"] for line in lines}):
            if hashlib.sha256(name.encode()).digest()[0] % 2 != tuning:
                with (folder / name).open(encoding="utf-8-sig", newline="") as file:
                    chosen.append(list(csv.reader(file)))
    pairs = [[grid[: draw.randint(4, 12)] for grid in draw.sample(chosen, 2)] for _ in range(DRAWS)]
    long = draw.sample([grid for grid in chosen if len(grid) > 6], DRAWS)
    cuts = [(grid, draw.randint(3, len(grid) - 2)) for grid in long]
    for what, grids in {
        "Two tables, an empty row between": [[*one, [], *other] for one, other in pairs],
        "Two tables, nothing between": [[*one, *other] for one, other in pairs],
        "One table with a stray empty row": [[*grid[:at], [], *grid[at:]] for grid, at in cuts],
        "One table as it is": chosen,
    }.items():
        counts = Counter(map(outcome, grids))
        print(f"{what}: of {len(grids)}, {counts['refused']} refused and {counts['warned']} warned of")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:] if each != "--tuning"], "--tuning" in sys.argv)
