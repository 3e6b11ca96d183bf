"""A study's guide as one Markdown page and one chart, to publish."""

import io
from collections.abc import Sequence
from dataclasses import replace

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.answers import Answers, never_fitted
from benchmark_assets.report.groups import Group, place
from benchmark_assets.report.guide.picks import guide_table
from benchmark_assets.report.rendering import load_templates
from benchmark_assets.report.summary import SuiteSummary, Summary
from benchmark_assets.report.table import Table, counted, figure
from benchmark_assets.results.views import Connection
from benchmark_assets.strategies.loading import CEILING
from benchmark_partitions.cells import Cell

_PANELS_IN_A_ROW = 3
_SMALL_MB = 4096
_LOST = {"does_not_fit": "did not fit", "truncated": "cut off", "error": "failed", "budget_stop": "stopped"}
_FACTS = """select list(distinct hardware order by hardware) filter (hardware is not null),
    min(finished_at)[:10], max(finished_at)[:10],
    max(peak_rss_mb) filter (reply is not null), bool_and(model_server = 'embedded') from stored.valid"""


def _entry(answers: Answers, group: Group) -> str:
    if never_fitted(group):
        return "does not fit"
    seconds = f", {figure(group['median'], 1)} s" * bool(group["timed"])
    lost = (f", {count:,} {_LOST[status]}" for status, count in group["statuses"].items() if status in _LOST)
    over = ", over budget" * bool(group["over_budget"])
    return f"{answers.scores[place(group)]}{seconds}{''.join(lost)}{over}"


def _entries(answers: Answers, groups: Sequence[Group]) -> dict[str, str]:
    """One strategy's context size, and its result on each model and device."""
    sizes = (group["tokens"] for group in reversed(groups) if group["tokens"] is not None)
    cells = ((Cell.from_key(group["key"]), group) for group in groups)
    entries = {f"{cell.model} on {cell.device}": _entry(answers, group) for cell, group in cells}
    return {"Context tokens": figure(next(sizes, None)), **entries}


def _results(suite: SuiteSummary) -> Table:
    found = suite.answers.pivoted("Model", "Device")
    return Table.of("", ((labels, _entries(suite.answers, groups)) for labels, groups in found))


def _advised(summary: Summary) -> list[SuiteSummary]:
    return [suite for suite in summary.suites if suite.advice.choice]


def guide_page(experiment: Experiment, connection: Connection, summary: Summary, chart: str | None) -> str:
    suites, study = _advised(summary), experiment.study
    [[hardware, first, last, peak, embedded]] = connection.execute(_FACTS).fetchall()
    models = {name: str(model.embedded or model.litellm) for name, model in study.models.items()}
    page = load_templates().get_template("guide.md")
    return page.render(
        summary=summary,
        guide=guide_table(experiment, connection, [suite.advice.advice for suite in suites]),
        suites=[(suite, _results(suite)) for suite in suites],
        models=models,
        small_peak=peak if embedded and peak and peak < _SMALL_MB else None,
        hardware=hardware or (),
        days=" to ".join(dict.fromkeys([first, last])),
        chart=chart,
    )


def _alike(pick: str, cells: Sequence[str]) -> list[Cell]:
    """The cells that differ from the pick in their strategy alone."""
    own = Cell.from_key(pick)
    return [cell for cell in map(Cell.from_key, cells) if replace(cell, strategy=own.strategy) == own]


def guide_chart(summary: Summary) -> bytes:
    """A panel for each suite, with every strategy on the model and device of its pick."""
    suites = _advised(summary)
    columns, lines = min(len(suites), _PANELS_IN_A_ROW), -(-len(suites) // _PANELS_IN_A_ROW)
    names = [{Cell.from_key(key).strategy for key in each.advice.advice.outcomes.cells} for each in suites]
    width = max(3.4, 2 + 0.085 * max(len(name) for own in names for name in own))
    height = max(2.4, 0.6 + 0.2 * max(map(len, names)))
    chart = Figure(figsize=(width * columns, height * lines + 0.3), layout="constrained")
    for at, suite in enumerate(suites, start=1):
        axes, advice = chart.add_subplot(lines, columns, at), suite.advice.advice
        choice = advice.choice
        assert choice
        outcomes = choice.outcomes
        cells, pick = _alike(choice.pick, outcomes.cells), Cell.from_key(choice.pick)
        for row, cell in enumerate(cells):
            rate, colour = outcomes.accuracy(cell.key), "#D55E00" if cell == pick else "#0072B2"
            if cell.key in advice.over_budget:
                axes.text(0.02, row, "passes the budget", va="center", color="#565E68")
            elif rate and cell.key in advice.costs:
                colour = "#767676" if cell.base == CEILING else colour
                axes.hlines(row, rate.low, rate.high, color=colour, alpha=0.35, lw=6)
                axes.plot(rate.value, row, "o", color=colour, clip_on=False)
            else:
                groups = (group for group in suite.answers.groups if group["key"] == cell.key)
                why = "does not fit" if all(map(never_fitted, groups)) else "no reply"
                axes.text(0.02, row, why if rate else "not measured", va="center", color="#565E68")
        axes.set_yticks(range(len(cells)), [cell.strategy for cell in cells])
        axes.set(xlim=(0, 1), ylim=(len(cells) - 0.5, -0.5), xticks=(0, 0.5, 1))
        tasks = counted(outcomes.tasks(choice.pick), "task")
        axes.set_title(f"{suite.name}, {tasks}\n{pick.model} on {pick.device}", loc="left", size=10)
        axes.grid(axis="x", alpha=0.25)
    chart.supxlabel("Accuracy and 95% interval; pick in orange", size=10)
    for axes in chart.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": ""}):  # so that the same results give the same file
        chart.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
