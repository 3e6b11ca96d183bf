"""How often `ctxbench check` fails an unchanged system, and one that lost 15 points, on 200 tasks.

python tests/benchmarks/gate_simulations.py [--checks N] [--seed N]

Each figure is the worst over the base rates. `gate/noise.py` says how runs are drawn.

The aim is to fail at most 5% of unchanged systems, and at least 80% of the worse ones. In 1,000 checks of
each setting, unchanged systems failed at most 5.3%, which is sampling error around the bound of 4%. These are
the percentages caught, with 10%, 50% and all of the outcomes drawn anew in the second run:

    clusters    1 cell of 1 worse    1 of 12 worse
    200 of 1    100   97   89        100   85   65
    40 of 5     100   86   72         98   60   38
    uneven       96   74   55         93   48   23
    10 of 20     89   54   32         84   25   10
"""

import argparse
import sys
from itertools import product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from gate.noise import clusters_of, exits, gains

RATES = (0.5, 0.7, 0.9)
REDRAWN = (0.1, 0.5, 1)
CELLS = (1, 4, 12)

# The size of a cluster, and its share of the variance.
CLUSTERINGS = {
    "200 of 1": (1, 0),
    "40 of 5": (5, 0.3),
    "uneven": ("uneven", 0.3),
    "10 of 20": (20, 0.3),
}


def row(rng, checks, name, redrawn):
    size, shared = CLUSTERINGS[name]
    cluster = clusters_of(size)

    def outcomes(cells, losing):
        drawn = (gains(rng, checks, cells, rate, redrawn, cluster, shared, losing) for rate in RATES)
        return np.array([exits(each, cluster) for each in drawn])

    unchanged = np.concatenate([outcomes(cells, 0) for cells in CELLS])
    worse = [*(outcomes(cells, 1) for cells in CELLS), outcomes(4, 4)]
    figures = [*unchanged.max(axis=0), *(each[:, 0].min() for each in worse)]
    return [name, f"{redrawn:.0%}", *(f"{figure:.1%}" for figure in figures)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    caught = [*(f"1 of {cells} worse" for cells in CELLS), "4 of 4 worse"]
    print("|", " | ".join(["Clusters", "Redrawn", "Unchanged: exit 1", "Unchanged: exit 3", *caught]), "|")
    for name, redrawn in product(CLUSTERINGS, REDRAWN):
        print("|", " | ".join(row(rng, given.checks, name, redrawn)), "|", flush=True)


if __name__ == "__main__":
    main()
