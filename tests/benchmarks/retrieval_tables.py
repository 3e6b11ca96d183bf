"""Recall on tables, news and real history: the three invented tables, and any data that is named.

python tests/benchmarks/retrieval_tables.py [DATA ...]
"""

import argparse
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from retrieval_quality import figures
from retrieval_setup import build, header, outcomes, row

sys.path.append(str(Path(__file__).parents[1] / "tasks"))
from example_tables import TABLES, write_csv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path)
    parser.add_argument("--tables", nargs="*", default=list(TABLES), choices=TABLES)
    parser.add_argument("--scale", type=int, default=5000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[100, 101])
    parser.add_argument("--misses", action="store_true", help="list the tasks whose evidence lookup missed")
    options = parser.parse_args()
    settings = {"scales": [options.scale], "tasks_per_behaviour": 20, "reworded": True}
    found = defaultdict(list)
    for data, seed in product([*options.tables, *options.data], options.seeds):
        with TemporaryDirectory() as name:
            folder = Path(name)
            file = write_csv(folder / f"{data}.csv", TABLES[data](seed=seed)) if data in TABLES else data
            (*_, store), tasks = build(folder / "home", file, seed, **settings)
            tasks = [task for task in tasks if not task.store]  # the others are asked of the unpadded table
            for strategy in ("lookup", "bm25"):
                for outcome in outcomes(strategy, store, tasks, folder):
                    found[file.name, outcome.task.wording, strategy].append(outcome)
                    if options.misses and strategy == "lookup" and outcome.delivery.recall_all is False:
                        print(outcome.task.question, "->", outcome.context.text[:200], file=sys.stderr)
    lookup = ("`lookup` recall", "Evidence only", "Empty when absent", "Mean tokens")
    header("Data", "Wording", *lookup, "`bm25` recall")
    for data, wording in dict.fromkeys(key[:2] for key in found):
        recall, exact, absent, _, tokens = figures(found[data, wording, "lookup"])
        row(data, wording, recall, exact, absent, tokens, figures(found[data, wording, "bm25"])[0])


if __name__ == "__main__":
    main()
