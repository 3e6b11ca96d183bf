"""Recall and precision of strategies on padded stores.

python tests/benchmarks/retrieval_quality.py FEED [FEED ...]

The tasks are generated, and name records. `lookup` was tuned on seeds 0 to 3, so measure it on others. Recall
is the share of answerable tasks whose evidence all arrived.
"""

import argparse
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from retrieval_setup import Outcome, build, header, outcomes, row


def share(flags: list[bool]) -> str:
    return f"{fmean(flags):.3f} ({sum(flags)}/{len(flags)})" if flags else "none"


def figures(found: list[Outcome]) -> list[str]:
    answerable = [each.delivery for each in found if each.task.evidence]
    return [
        share([bool(each.recall_all) for each in answerable]),
        share([each.exact for each in found]),
        share([each.exact for each in found if not each.task.evidence]),
        f"{fmean(each.precision or 0 for each in answerable):.3f}",
        f"{fmean(each.delivery.tokens_injected or 0 for each in found):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feeds", nargs="+", type=Path)
    parser.add_argument("--strategies", nargs="+", default=["lookup", "bm25"])
    parser.add_argument("--scales", nargs="+", type=int, default=[5000, 50000])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(100, 105))
    parser.add_argument("--tasks", type=Path, help="a task file, in place of generated tasks")
    parser.add_argument("--tasks-per-behaviour", type=int, default=20)
    options = parser.parse_args()
    generated = {"tasks_per_behaviour": options.tasks_per_behaviour, "reworded": True}
    settings = {"tasks": options.tasks} if options.tasks else generated
    found = defaultdict(list)
    for feed, seed in product(options.feeds, options.seeds):
        with TemporaryDirectory() as folder:
            stores, tasks = build(Path(folder), feed, seed, scales=options.scales, **settings)
            for name, store in product(options.strategies, stores):
                for outcome in outcomes(name, store, tasks, Path(folder)):
                    found[name, feed.stem, store.size, outcome.task.wording].append(outcome)
    measures = ("Recall", "Evidence only", "Empty when absent", "Precision", "Tokens")
    header("Strategy", "Feed", "Records", "Wording", *measures)
    for key in sorted(found):
        row(*key, *figures(found[key]))


if __name__ == "__main__":
    main()
