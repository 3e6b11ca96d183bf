"""The geometry of the report's charts."""

import random
import subprocess
import sys
from itertools import combinations

import pytest

from benchmark_assets.report.charts import SHARES
from benchmark_assets.report.plot import HEIGHT, WIDTH, Axis, Look, Mark, Plot


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([648, 802], ["0", "500", "1,000"]),
        ([0.02, 3.7], ["0.01", "0.1", "1", "10"]),
        ([0, 0.00031], ["0", "0.0001", "0.0002", "0.0003", "0.0004"]),
        ([0, 0], ["0", "0.5", "1"]),
    ],
)
def test_ticks_are_round_and_written_in_full(values, labels):
    assert [text for _, text in Axis.over("", values).labelled] == labels


def test_an_axis_holds_its_values_in_order_and_its_labels_differ():
    draw = random.Random(0)
    for _ in range(500):
        values = sorted(draw.choice([0, 1, draw.random()]) * 10 ** draw.randint(-7, 7) for _ in range(3))
        axis = Axis.over("", values)
        shares, labels = [axis.share(value) for value in values], [text for _, text in axis.labelled]
        assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1 + 1e-9
        assert 2 <= len(set(labels)) == len(labels) <= 6


@pytest.mark.parametrize("accuracy", [0, 0.5, 1])
def test_the_labels_of_equal_results_stay_apart_and_inside(accuracy):
    marks = [Mark(4, accuracy, Look(), "", label=f"strategy{number}") for number in range(8)]
    plot = Plot("", Axis.over("", [4]), Axis("", SHARES), marks)
    assert (plot.across(4), plot.down(accuracy)) == (WIDTH, HEIGHT * (1 - accuracy))
    assert all(0 < x < WIDTH - 50 and 0 <= y <= HEIGHT for _, x, y in plot.labels)
    assert all(abs(one[2] - other[2]) >= 12 for one, other in combinations(plot.labels, 2))


@pytest.mark.slow
def test_writing_a_report_needs_no_matplotlib():
    code = "import sys, benchmark_assets.report.write; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
