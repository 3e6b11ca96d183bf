import random

import pytest
from scipy.stats import binomtest

from benchmark_assets.results.statistics import rate


@pytest.mark.parametrize("hits", [0, 1, 12, 24])
def test_independent_tasks_get_about_wilsons_interval(hits):
    found = rate([(1, 1)] * hits + [(0, 1)] * (24 - hits), tasks=24)
    assert (found.low, found.high) == pytest.approx(
        binomtest(hits, 24).proportion_ci(method="wilson"), abs=0.01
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
