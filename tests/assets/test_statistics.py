import random

import pytest
from scipy.stats import binomtest

from benchmark_assets.results.statistics import difference, rate


@pytest.mark.parametrize("hits", [0, 1, 12, 24])
def test_independent_tasks_get_about_wilsons_interval(hits):
    found = rate([(1, 1)] * hits + [(0, 1)] * (24 - hits), tasks=24)
    assert (found.low, found.high) == pytest.approx(
        binomtest(hits, 24).proportion_ci(method="wilson"), abs=0.015
    )


def test_repeats_that_agree_add_no_certainty():
    once, repeated = (rate([(n, n)] * 15 + [(0, n)] * 9, tasks=24) for n in (1, 50))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_one_cluster_has_a_wide_interval():
    found = rate([(50, 100)], tasks=100)
    assert found.high - found.low > 0.8


def test_intervals_cover_the_truth_when_tasks_in_a_cluster_go_together():
    chance, covered = random.Random(0), 0
    for _ in range(1000):
        shares = [chance.betavariate(0.7, 0.3) for _ in range(30)]
        found = rate([(sum(chance.random() < share for _ in range(5)), 5) for share in shares], tasks=150)
        covered += found.low <= 0.7 <= found.high
    assert 925 <= covered <= 985


@pytest.mark.parametrize("pair", [(0, 0, 1), (1, 0, 1), (0, 1, 1)])
@pytest.mark.parametrize("tasks", [1, 24, 5000])
def test_a_difference_never_has_an_interval_of_no_width(pair, tasks):
    found = difference([pair] * tasks, tasks)
    assert -1 <= found.low <= found.value <= found.high <= 1 and found.low < found.high


def test_repeats_add_no_certainty_to_a_difference():
    once, repeated = (difference([(n, 0, n)] * 6 + [(0, n, n)] * 2 + [(0, 0, n)] * 16, 24) for n in (1, 50))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_differences_cover_the_truth_when_tasks_in_a_cluster_go_together():
    chance, covered = random.Random(0), 0
    for _ in range(1000):
        clusters = []
        for share in (chance.betavariate(0.3, 0.7) for _ in range(30)):
            draws = [chance.random() for _ in range(5)]
            gained = sum(draw < share * 0.9 for draw in draws)
            clusters.append((gained, sum(draw > 0.9 for draw in draws), 5))
        found = difference(clusters, tasks=150)
        covered += found.low <= 0.17 <= found.high
    assert 925 <= covered <= 985
