"""Every strategy's accuracy and costs, on each model and device."""

from benchmark_assets.report.guide.measured import Measured
from benchmark_assets.report.guide.names import Names, strategy_name
from benchmark_assets.report.table import Table, figure
from benchmark_partitions.cells import Cell

BUSY = "†"


def _entry(suite: Measured, key: str) -> str:
    advice, usage = suite.advice, suite.usage.get(key)
    assert advice.choice
    if not usage or not (cost := advice.costs.get(key)):
        return suite.why_no_result(key)
    rate = advice.choice.outcomes.accuracy(key)
    figures = (
        figure(rate.value if rate else None, 2),
        cost.tokens is not None and f"{figure(cost.tokens)}tok",
        usage.cpu_seconds is not None and f"{figure(usage.cpu_seconds, 2)}s{BUSY * bool(usage.busy)}",
        cost.ram is not None and f"{figure(cost.ram)}MB",
        key in advice.over_budget and "over budget",
        key in advice.dropped and f"dropped after {advice.choice.outcomes.tasks(key):,}",
    )
    return ", ".join(each for each in figures if each)


def strategies_table(names: Names) -> Table:
    """A suite is named in its first row only."""
    listed = []
    for name, same in names.together().items():
        found: dict[str, dict[str, str]] = {}
        for suite in same:
            for cell in map(Cell.from_key, suite.advice.outcomes.cells):
                entries = found.setdefault(strategy_name(suite, cell), {})
                entries[names.setup(suite, cell)] = _entry(suite, cell.key)
        for at, (strategy, entries) in enumerate(found.items()):
            listed.append(({"Suite": "" if at else name, "Strategy": strategy}, entries))
    return Table.of("", listed)
