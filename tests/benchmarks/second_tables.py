"""How often a second table in one file is noticed, and how often one table is taken for two.

    python tests/benchmarks/second_tables.py FOLDER...

Each folder has a `questions.jsonl`, whose lines name a CSV file under `data`. Pairs of held-out tables are
saved one under the other, as a spreadsheet saves them.

Of 300 pairs from WikiTableQuestions, WikiSQL and DataBench, 287 are refused if an empty row parts them, and
160 if nothing does. Of 300 single tables with a stray empty row, 2 are.
"""

import csv
import hashlib
import json
import sys
from pathlib import Path
from random import Random

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.grid import table_of_grid
from benchmark_tasks.data.readers.tables.settings import TableSettings

DRAWS = 300
Grid = list[list[str]]


def is_refused(grid: Grid) -> bool:
    width = max(map(len, grid))
    try:
        table_of_grid(
            enumerate((row + [""] * (width - len(row)) for row in grid), 1), TableSettings(), "", ""
        )
    except CtxbenchError:
        return True
    return False


def main(folders: list[Path]) -> None:
    every, held_out, draw = [], [], Random(0)
    for folder in folders:
        lines = (folder / "questions.jsonl").read_bytes().splitlines()
        for name in sorted({json.loads(line)["data"] for line in lines}):
            with (folder / name).open(encoding="utf-8-sig", newline="") as file:
                every.append(list(csv.reader(file)))
            held_out += every[-1:] * (hashlib.sha256(name.encode()).digest()[0] % 2)
    pairs = [[grid[: draw.randint(4, 12)] for grid in draw.sample(held_out, 2)] for _ in range(DRAWS)]
    long = draw.sample([grid for grid in held_out if len(grid) > 6], DRAWS)
    cuts = [(grid, draw.randint(3, len(grid) - 2)) for grid in long]
    for what, grids in {
        "Two tables, an empty row between": [[*one, [], *other] for one, other in pairs],
        "Two tables, nothing between": [[*one, *other] for one, other in pairs],
        "One table with a stray empty row": [[*grid[:at], [], *grid[at:]] for grid, at in cuts],
        "One table as it is, of either split": every,
    }.items():
        print(f"{what}: {sum(map(is_refused, grids))} of {len(grids)} refused")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
