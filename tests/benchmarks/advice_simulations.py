"""How often the intervals, the `sure` picks, the race and its weeding are right, where the truth is known.

python tests/benchmarks/advice_simulations.py [--studies N] [--seed N] [--only PART ...]

It draws seeded studies and applies ctxbench's own rules. Wrong picks and races are from `--studies 200`.

- Over 72 settings of 2,000 studies (24 to 200 tasks, in clusters of 1 to 6), a 95% interval covered one rate
  93.1% to 99.2% of the time, and a paired difference 94.1% to 98.6%.
- In 1,500 studies, half of them raced, 5 of 374 sure picks were wrong. All were among the 67 from the 300
  studies with a cheap cell 5.1 points behind its one rival.
- With 200 independent tasks and a 20-point lead, 99.8%, 98.6% and 80.1% of 1,000 picks were sure, among 2, 5
  and 20 cells.
- A race of 20 cells from 0.30 to 0.85, on 200 tasks, made 35.6% of the calls. Its leader was within the
  margin of the best 94.0% of the time, as with every call.
- Races of 6 cells from 0.05 to 0.80, on 20 and 40 tasks, dropped the worst after 9.3 and 11.2 tasks, made 70%
  and 55% of the calls, and never dropped what every task would have picked.
- Of two searches on 30 tasks, weeding removed one that would have led by over the margin in at most 2.4% of
  studies (`--only weeding --studies 500 --seed 1`).
"""

import argparse
import sys
from itertools import product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmark_assets.results.advice.weeding import Retrieval, weeded
from simulated import MARGIN, intervals_hold, picked, raced, settled, study

SHAPES = [(24, 1), (24, 2), (24, 4), (24, "uneven"), (60, 3), (60, 6), (200, 1), (200, 5), (200, "uneven")]
PAIRS = [(0.5, 0.5), (0.79, 0.58), (0.9, 0.8), (0.3, 0.25)]

# True accuracies, cheapest cell first. Several put a cheap cell just outside the margin, the hardest case.
FIELDS = {
    "all equal": [0.7] * 4,
    "just outside": [0.649, 0.7],
    "five just outside": [0.649] * 5 + [0.7],
    "a step apart": [0.5, 0.6, 0.7, 0.8],
    "a clear leader": [0.3, 0.5, 0.55, 0.8],
}


def coverage(rng, studies):
    print(
        "Coverage of 95% intervals, least and most over four pairs of accuracies and two strengths of cluster"
    )
    print("Tasks  Cluster  One rate     A difference")
    for tasks, size in SHAPES:
        held = np.array(
            [
                np.mean(
                    [intervals_hold(study(rng, pair, tasks, size, together), pair) for _ in range(studies)], 0
                )
                for pair, together in product(PAIRS, (0.2, 0.5))
            ]
        )
        spans = (f"{column.min():.3f}-{column.max():.3f}" for column in held.T)
        print(f"{tasks:5}  {size:>7}  {'  '.join(spans)}", flush=True)


def wrong_picks(rng, studies):
    print("\nSure picks, over 24, 60 and 200 clustered tasks\nField              Race   Studies  Sure  Wrong")
    for (name, truth), race in product(FIELDS.items(), (False, True)):
        sure = wrong = 0
        for (tasks, size), _ in product([(24, 2), (60, 3), (200, 2)], range(studies // 4)):
            outcomes = study(rng, truth, tasks, size)
            choice = picked(*raced(outcomes, cheaper_first=True)) if race else picked(outcomes)
            sure += settled(choice)
            wrong += settled(choice) and truth[int(choice.pick)] < max(truth) - MARGIN
        print(f"{name:18} {race!s:6} {studies // 4 * 3:7} {sure:5} {wrong:6}", flush=True)


def power(rng, studies):
    print("\n200 independent tasks, and the dearest cell 20 points ahead of every other\nCells  Sure")
    for cells in (2, 5, 20):
        truth = [0.4] * (cells - 1) + [0.6]
        sure = [settled(picked(study(rng, truth, 200, 1, 0, 0))) for _ in range(studies // 2)]
        print(f"{cells:5}  {np.mean(sure):.3f}", flush=True)


def race(rng, studies):
    print("\nA race of 20 cells from 0.30 to 0.85, on 200 tasks, at equal costs")
    print("Shared difficulty  Calls  Leader within the margin  With every call  Best dropped")
    truth = np.linspace(0.30, 0.85, 20)
    for shared in (0, 0.4):
        found = []
        for _ in range(studies):
            whole = study(rng, truth, 200, 1, 0, shared)
            part, dropped = raced(whole)
            near = (truth[int(each.best)] >= 0.85 - MARGIN for each in (picked(part, dropped), picked(whole)))
            found.append((part.scored.mean(), *near, "19" in dropped))
        calls, leader, unraced, lost = np.mean(found, axis=0)
        print(f"{shared:17}  {calls:.3f}  {leader:24.3f}  {unraced:15.3f}  {lost:12.3f}", flush=True)


def small_race(rng, studies):
    print("\nA race of 6 cells at 0.05, 0.1, 0.2, 0.3, 0.7 and 0.8, the worst the cheapest")
    print("Tasks  Calls  Tasks of the worst  Pick dropped")
    for tasks in (20, 40):
        found = []
        for _ in range(studies):
            whole = study(rng, [0.05, 0.1, 0.2, 0.3, 0.7, 0.8], tasks, 1)
            part, dropped = raced(whole, cheaper_first=True)
            found.append((part.scored.mean(), part.tasks("0"), picked(whole).pick in dropped))
        calls, worst, lost = np.mean(found, axis=0)
        print(f"{tasks:5}  {calls:.3f}  {worst:18.1f}  {lost:12.3f}", flush=True)


def weeding(rng, studies):
    print(
        "\nTwo searches on 30 tasks. The model is right in 0.7 of those that are served, and 0.1 of the rest"
    )
    print("Served      Tokens    First weeded  and would have led by over the margin")
    for truth, tokens in product([(0.3, 0.9), (0.6, 0.9), (0.9, 0.9), (0.9, 0.6)], [(200, 200), (200, 100)]):
        found = []
        for _ in range(studies):
            served = study(rng, truth, 30, 1, 0, 0.6).right
            knows, guesses = (study(rng, [rate] * 2, 30, 1, 0, 0.6).right for rate in (0.7, 0.1))
            first, second = np.where(served, knows, guesses).mean(axis=1)
            field = {
                name: Retrieval(size, 0, {(str(at), str(at), 0): bool(each) for at, each in enumerate(own)})
                for name, size, own in zip(("bm25", "lookup"), tokens, served, strict=True)
            }
            out = "bm25" in weeded(field, MARGIN, ["lookup"])
            found.append((out, out and first > second + MARGIN))
        out, wrong = np.mean(found, axis=0)
        print(f"{truth!s:11} {tokens!s:10} {out:11.3f}  {wrong:37.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="For each setting.")
    parser.add_argument("--seed", type=int, default=0)
    parts = {part.__name__: part for part in (coverage, wrong_picks, power, race, small_race, weeding)}
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    for name in given.only:
        parts[name](np.random.default_rng(given.seed), given.studies)
