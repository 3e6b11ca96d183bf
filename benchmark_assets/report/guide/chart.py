"""The guide's chart."""

import io
from dataclasses import replace

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmark_assets.report.guide.measured import Measured
from benchmark_assets.report.guide.names import Names
from benchmark_assets.report.table import counted
from benchmark_assets.results.advice.choice import Choice
from benchmark_assets.strategies.loading import CEILING
from benchmark_partitions.cells import Cell

_PANELS_IN_A_ROW = 3


def _choice(suite: Measured) -> Choice:
    assert suite.advice.choice
    return suite.advice.choice


def _questions(suite: Measured) -> int:
    return _choice(suite).outcomes.tasks(_choice(suite).pick)


def _alike(choice: Choice) -> list[Cell]:
    """The cells that differ from the pick in their strategy alone."""
    own, cells = Cell.from_key(choice.pick), map(Cell.from_key, choice.outcomes.cells)
    return [cell for cell in cells if replace(cell, strategy=own.strategy) == own]


def _draw(axes: Axes, suite: Measured) -> None:
    advice, choice = suite.advice, _choice(suite)
    cells = _alike(choice)
    for row, cell in enumerate(cells):
        rate = choice.outcomes.accuracy(cell.key)
        if rate and cell.key in advice.costs and cell.key not in advice.over_budget:
            colour = (
                "#D55E00" if cell.key == choice.pick else "#767676" if cell.base == CEILING else "#0072B2"
            )
            axes.hlines(row, rate.low, rate.high, color=colour, alpha=0.35, lw=6)
            axes.plot(rate.value, row, "o", color=colour, clip_on=False)
        else:
            axes.text(0.02, row, suite.why_no_result(cell.key), va="center", color="#565E68")
    axes.set_yticks(range(len(cells)), [cell.strategy for cell in cells])
    axes.set(xlim=(0, 1), ylim=(len(cells) - 0.5, -0.5), xticks=(0, 0.5, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.25)


def guide_chart(names: Names) -> bytes:
    """An SVG with a panel for each suite: each strategy on the model and device of its best-known pick."""
    suites = {name: max(same, key=_questions) for name, same in names.together().items()}
    columns, lines = min(len(suites), _PANELS_IN_A_ROW), -(-len(suites) // _PANELS_IN_A_ROW)
    shown = [_alike(_choice(suite)) for suite in suites.values()]
    width = max(3.4, 2 + 0.085 * max(len(cell.strategy) for cells in shown for cell in cells))
    height = max(2.0, 0.6 + 0.2 * max(map(len, shown)))
    chart = Figure(figsize=(width * columns, height * lines + 0.3), layout="constrained")
    for at, (name, suite) in enumerate(suites.items(), start=1):
        _draw(axes := chart.add_subplot(lines, columns, at), suite)
        setup = names.setup(suite, Cell.from_key(_choice(suite).pick))
        axes.set_title(f"{name}, {counted(_questions(suite), 'question')}\n{setup}", loc="left", size=10)
    chart.supxlabel("Accuracy and 95% interval; pick in orange", size=10)
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": ""}):  # so that the same results give the same file
        chart.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
