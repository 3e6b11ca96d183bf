"""Draws two runs of a system whose truth is known, and puts them to the gate's own decision."""

import numpy as np
from scipy.special import ndtri

from benchmark_assets.results.advice.choice import MARGIN
from benchmark_assets.results.gate.regression import Change, regressed, undecided

TASKS = 200
LOSS = 0.15


def clusters_of(size):
    """Each task's cluster. Uneven ones have from 1 to 30 tasks."""
    sizes = (
        [30, 20, 20, 10, 10, 10, *[5] * 10, *[2] * 15, *[1] * 20]
        if size == "uneven"
        else [size] * (TASKS // size)
    )
    return np.repeat(np.arange(len(sizes)), sizes)


def gains(rng, checks, cells, rate, redrawn, cluster, shared, losing):
    """Each task's gain from one run to the next, by check and cell.

    A task is right if a normal draw is low enough. `shared` of its variance is its cluster's, and each part
    is drawn anew with the chance `redrawn`. In the first `losing` cells, right answers also break at random,
    for a loss of 15 points on average.
    """

    def twice(count):
        first, other = rng.standard_normal((2, checks, cells, count), np.float32)
        return np.stack([first, np.where(rng.random(first.shape, np.float32) < redrawn, other, first)])

    draws = np.sqrt(1 - shared) * twice(TASKS) + np.sqrt(shared) * twice(cluster[-1] + 1)[..., cluster]
    before, now = draws < ndtri(rate)
    now[:, :losing] &= rng.random((checks, losing, TASKS)) >= LOSS / rate
    return now.astype(np.int64) - before


def exits(by_task, cluster):
    """The shares of the checks that exit 1, and that exit 3."""
    by_cluster = np.add.reduceat(by_task, np.flatnonzero(np.diff(cluster, prepend=-1)), axis=-1)
    failed = unclear = 0
    for grouped, apart in zip(by_cluster, by_task, strict=True):
        changes = [Change(cell, TASKS) for cell in grouped]
        if regressed(changes, MARGIN):
            failed += 1
        elif undecided(changes, [Change(cell, TASKS) for cell in apart], MARGIN):
            unclear += 1
    return failed / len(by_task), unclear / len(by_task)
