from dataclasses import replace

import numpy as np
import pytest

from benchmark_assets.cli.criteria import read_criteria, read_margin
from benchmark_assets.results.advice.choice import choose, tasks_to_be_sure, verdict
from benchmark_assets.results.advice.costs import Cost, Limits, cheapest
from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.advice.race import looks, losers
from benchmark_assets.results.statistics import difference
from benchmark_tasks.data.errors import CtxbenchError
from simulated import picked, raced, settled, study


def outcomes(**cells):
    """Each cell is a string: `1` right, `0` wrong, `-` not measured."""
    marks = np.array([list(each) for each in cells.values()])
    tasks = np.arange(marks.shape[1])
    return Outcomes(list(cells), marks == "1", marks != "-", tasks, tasks, tasks * 0, tasks >= 0, tasks >= 0)


def pairs(gained, lost, same, family=1):
    clusters = [(1, 0, 1)] * gained + [(0, 1, 1)] * lost + [(0, 0, 1)] * same
    return difference(clusters, len(clusters), family)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((15, 1, 8), "better"),
        ((1, 15, 8), "worse"),
        ((5, 5, 14), "not enough data"),
        ((0, 0, 24), "not enough data"),
        ((10, 10, 980), "equivalent"),
    ],
)
def test_a_comparison_is_equivalent_only_inside_the_margin(counts, expected):
    assert verdict(pairs(*counts), 0.05) == expected


def test_many_comparisons_need_more_evidence():
    assert [verdict(pairs(10, 2, 38, family), 0.05) for family in (1, 190)] == ["better", "not enough data"]


@pytest.mark.parametrize("counts", [(3, 1, 6), (1, 1, 8), (0, 0, 1)])
def test_the_tasks_that_would_make_it_sure_do(counts):
    needed = tasks_to_be_sure(pairs(*counts), 0.05) / sum(counts)
    enough, too_few = (pairs(*(n * times for n in counts)) for times in (int(needed) + 1, int(needed * 0.7)))
    assert too_few.low < -0.05 <= enough.low


def test_a_fast_cell_far_behind_is_not_picked_and_the_slow_one_is_not_sure():
    found = picked(outcomes(fast="1" * 14 + "0" * 10, slow="0" * 5 + "1" * 19))
    assert (found.pick, settled(found), found.runner_up) == ("slow", False, "fast")
    assert 24 < found.tasks_to_be_sure < 100


def test_the_cheapest_within_the_margin_is_picked():
    cells = {name: "1" * right + "0" * (100 - right) for name, right in [("a", 74), ("b", 75), ("c", 80)]}
    found = picked(outcomes(**cells))
    assert (found.pick, found.best, found.runner_up, settled(found)) == ("b", "c", "c", False)


def test_a_cell_with_a_few_lucky_tasks_is_a_rival_but_no_pick():
    found = picked(outcomes(lucky="11" + "-" * 22, known="1" * 18 + "0" * 6))
    assert (found.pick, found.best, settled(found)) == ("known", "known", False)


def test_cells_with_no_task_in_common_make_no_sure_pick():
    found = picked(outcomes(a="1" * 50 + "-" * 50, b="-" * 50 + "0" * 50))
    assert (found.pick, found.unpaired, settled(found)) == ("a", ["b"], False)


def test_a_barred_cell_is_never_picked():
    found = outcomes(a="111", b="000")
    assert picked(found, "a").pick == "b" and picked(found, "ab") is None


@pytest.mark.parametrize(
    ("none", "lookup", "pick"),
    [(0, 1, "lookup"), (9, 10, "lookup"), (10, 10, "lookup"), (11, 10, "lookup"), (14, 10, "none")],
)
def test_no_context_is_not_picked_because_few_tasks_cannot_tell(none, lookup, pick):
    found = outcomes(none=("1" * none).ljust(20, "0"), lookup=("1" * lookup).ljust(20, "0"))
    assert picked(found, floors=["none"]).pick == pick


def test_no_context_is_picked_where_many_tasks_show_that_it_does_as_well():
    assert picked(outcomes(none="10" * 100, lookup="10" * 100), floors=["none"]).pick == "none"


@pytest.mark.parametrize(
    ("none", "lookup", "pick", "declining"),
    [(0, 10, "lookup", ["none"]), (0, 20, "lookup", ["none"]), (0, 25, "lookup", []), (10, 10, "none", [])],
)
def test_no_context_is_not_picked_for_declining_what_has_no_answer(none, lookup, pick, declining):
    """Of 50 questions, the last 20 have no answer, and only `none` says so."""
    found = outcomes(none=("1" * none).ljust(30, "0") + "1" * 20, lookup=("1" * lookup).ljust(50, "0"))
    choice = picked(replace(found, answerable=np.arange(50) < 30), floors=["none"])
    assert (choice.pick, choice.declining) == (pick, declining)
    assert len(choice.rivals) == 1 - len(declining)


def test_a_cell_with_half_the_right_answers_is_not_within_the_margin():
    assert picked(outcomes(cheap="1" * 4 + "0" * 96, dear="1" * 8 + "0" * 92)).pick == "dear"


@pytest.mark.parametrize(("brought", "pick", "tasks"), [(20, "b", 20), (19, "a", 120)])
def test_enough_of_peoples_questions_outvote_any_number_of_generated_ones(brought, pick, tasks):
    mixed = outcomes(a="0" * 20 + "1" * 100, b="1" * 20 + "0" * 100)
    found = picked(replace(mixed, brought=np.arange(120) < brought))
    assert (found.pick, found.outcomes.tasks(pick)) == (pick, tasks)


def timed(seconds, tokens=100, ram=500):
    times = {(str(task), 1): each for task, each in enumerate(seconds)}
    return Cost(0, np.mean(seconds), np.median(seconds), ram, tokens, times)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (timed([0.002] * 20, tokens=900), timed([0.02] * 20), (["b"], "tokens")),
        (timed([2.0] * 20, tokens=900), timed([2.3] * 20), (["b"], "tokens")),
        (timed([1.0] * 20, tokens=900), timed([30.0] + [1.0] * 19), (["b"], "tokens")),
        (timed([1.0, 9.0] * 10, tokens=900), timed([3.0, 11.0] * 10), (["a"], "seconds")),
        (timed([2.0] * 20, ram=700), timed([2.1] * 20, tokens=105), (["b"], "ram")),
        (timed([2.0] * 20, ram=510), timed([2.1] * 20, tokens=105), (["a", "b"], None)),
    ],
    ids=["milliseconds", "drift", "one stall", "paired", "memory", "alike"],
)
def test_time_decides_only_beyond_noise(a, b, expected):
    assert cheapest({"a": a, "b": b}, "ab") == expected
    assert (a.clearly_below(b), b.clearly_below(a)) == (expected[0] == ["a"], expected[0] == ["b"])


def test_among_equals_in_cost_the_more_accurate_is_picked():
    costs = {"a": timed([0.010] * 20), "b": timed([0.011] * 20)}
    assert choose(outcomes(a="1" * 19 + "0", b="1" * 20), costs, 0.05).pick == "b"


def test_the_limit_that_binds_is_the_one_whose_lifting_lets_a_cell_in():
    costs = {"small": Cost(0, 3, 3, 400), "smaller": Cost(0, 9, 9, 300), "big": Cost(1, 9, 9, 4000)}
    assert Limits(ram=200, latency=5, usd=0.5).binding(costs) == {"ram": "small"}
    assert Limits(ram=200, latency=1).binding(costs) == {"ram": "smaller", "latency": "small"}
    assert Limits(ram=200).missed_by(Cost(0, 1, 1, None)) == ["ram"]


def test_limits_are_read_as_people_type_them():
    assert {read_margin(text) for text in ("5", "0.05", "5%", "5 points")} == {0.05}
    assert read_margin("0.5%") == 0.005
    assert read_criteria("1.5 gb", "500 MS", 0, "5", 1).limits == Limits(1536, 0.5, 0)
    for given in [("512", None, None, "5"), (None, "2 days", None, "5"), (None, None, np.nan, "5")]:
        with pytest.raises(CtxbenchError, match=r"^--"):
            read_criteria(*given, 1)
    for text in ("-1", "80", "nan", ""):
        with pytest.raises(CtxbenchError, match="--margin"):
            read_margin(text)


def test_a_race_seldom_drops_the_cell_that_every_task_would_have_picked():
    rng = np.random.default_rng(0)
    studies = [study(rng, [0.6] * 4 + [0.65], 40, 2, together=0.8) for _ in range(100)]
    assert sum(picked(each).pick in raced(each, cheaper_first=True)[1] for each in studies) <= 5


def test_a_race_of_twenty_tasks_drops_a_clear_loser():
    part, dropped = raced(outcomes(**{"0": "0" * 20, "1": "1110" * 5, "2": "0111" * 5}))
    assert dropped == ["0"] and part.tasks("0") <= 13


def test_a_cell_that_is_not_fair_puts_no_other_out():
    given = np.array([[0.0] * 30, [1.0] * 30]), np.ones((2, 30)), np.ones(50), np.zeros((2, 2), bool), 0.05
    assert list(losers(*given)) == [0] and not losers(*given, np.array([True, False]))


def test_a_race_drops_clear_losers_early():
    part, dropped = raced(study(np.random.default_rng(0), [0.2, 0.3, 0.9, 0.9], 200, 1))
    assert dropped[:2] == ["0", "1"] and part.scored[:2].mean() < 0.2


def test_attempts_with_no_score_never_count_against_a_cell():
    right, sizes = np.array([[0.0] * 50, [1.0] * 50]), np.ones(50)
    assert list(losers(right, np.ones((2, 50)), sizes, np.zeros((2, 2), bool), 0.05)) == [0]
    assert not losers(right, right, sizes, np.zeros((2, 2), bool), 0.05)


def test_a_cheaper_cell_stays_while_it_may_be_within_the_margin():
    right = np.ones((2, 300))
    right[0, ::16] = 0
    given = right, np.ones_like(right), np.ones(3000)
    assert not losers(*given, np.array([[False, True], [False, False]]), 0.05)
    assert list(losers(*given, np.zeros((2, 2), bool), 0.05)) == [0]


@pytest.mark.parametrize("clusters", [1, 8, 9, 200, 100_000])
def test_the_last_look_is_at_every_cluster(clusters):
    found = list(looks(clusters))
    assert found == sorted(set(found)) and found[-1] == clusters and len(found) < 60


@pytest.mark.parametrize("lower", [{"tokens": 95, "ram": 510}, {"ram": 490}])
def test_a_tie_within_the_noise_goes_to_fewer_tokens_and_then_less_memory(lower):
    costs = {"a": timed([2.0] * 4), "b": timed([2.1] * 4, **lower)}
    found = choose(outcomes(a="1110", b="1110"), costs, 0.05)
    assert (found.pick, found.decided_by) == ("b", None)
    assert choose(outcomes(a="1" * 50, b="1" * 49 + "0"), costs, 0.05).pick == "a"
