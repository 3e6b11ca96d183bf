"""The gate's test, against enumeration and on simulated runs."""

from itertools import product

import numpy as np
import pytest

from benchmark_assets.results.gate.regression import FALSE_ALARMS, Change, regressed, undecided
from gate.noise import clusters_of, exits, gains


def change(lost, gained=0, tasks=200):
    return Change(np.array([-1] * lost + [1] * gained + [0] * (tasks - lost - gained)), tasks)


def flips(moves):
    return np.array(list(product((1, -1), repeat=len(moves)))) * moves


@pytest.mark.parametrize("seed", range(20))
def test_the_chance_of_a_loss_is_that_of_flipping_every_sign(seed):
    moves = np.random.default_rng(seed).integers(-5, 4, 9)
    found, losses = Change(moves, 50), -flips(moves).sum(axis=1)
    for loss in range(1, losses.max() + 1):
        assert found.chances_from(loss)[0] == pytest.approx((losses >= loss).mean())


def test_false_alarms_are_bounded_over_every_outcome_of_two_cells():
    pairs = list(product(flips(np.array([1, 1, 2, 1, 3])), flips(np.array([1, 2, 1, 1, 1, 1]))))
    failed = np.mean([bool(regressed([Change(each, 20) for each in pair], 0.05)) for pair in pairs])
    assert 0 < failed <= FALSE_ALARMS


def test_a_loss_must_pass_the_margin_and_the_noise():
    assert regressed([change(10)], 0.05) == []
    assert regressed([change(11)], 0.05) == [0]
    assert regressed([change(50, 39)], 0.05) == []
    assert regressed([change(0, 60)], 0) == []


def test_noisy_cells_raise_the_bar_and_steady_ones_do_not():
    assert regressed([change(30, 15), *[change(2, 2)] * 30], 0.05) == [0]
    assert regressed([change(30, 15), *[change(40, 40)] * 5], 0.05) == []
    assert regressed([change(30, 15), *[change(70, 10)] * 5], 0.05) == [1, 2, 3, 4, 5, 0]


def test_one_broken_cluster_among_few_is_undecided():
    by_cluster = [Change(np.array([-25, *[0] * 7]), 200)]
    assert regressed(by_cluster, 0.05) == []
    assert undecided(by_cluster, [change(25)], 0.05) == [0]
    assert undecided(by_cluster, [change(35, 10)], 0.05) == []
    assert undecided([Change(np.array([-10, -15]), 200)], [change(35, 10)], 0.05) == [0]


@pytest.mark.parametrize(("cells", "redrawn", "size", "shared"), [(1, 1, 1, 0), (4, 0.3, 5, 0.3)])
def test_noise_seldom_fails_and_a_loss_of_15_points_mostly_does(cells, redrawn, size, shared):
    rng, cluster = np.random.default_rng(0), clusters_of(size)
    unchanged, worse = (
        exits(gains(rng, 1000, cells, 0.7, redrawn, cluster, shared, losing), cluster) for losing in (0, 1)
    )
    assert sum(unchanged) <= 0.05 and worse[0] >= 0.8
