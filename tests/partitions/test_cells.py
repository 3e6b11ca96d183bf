from benchmark_partitions.cells import cells_of
from benchmark_partitions.study import Study


def test_a_strategy_that_needs_one_harness_has_no_cell_on_another() -> None:
    study = Study.model_validate(
        {
            "suites": {"stops": {"kind": "records", "data": "sample:harborview"}},
            "strategies": ["none", "memory_search"],
            "harnesses": ["direct", "openclaw"],
        }
    )
    cells = [(cell.strategy, cell.harness) for cell in cells_of(study, "stops")]
    assert cells == [("none", "direct"), ("none", "openclaw"), ("memory_search", "openclaw")]
