"""`ctxbench guide`: a study's guide as Markdown."""

from pathlib import Path

from benchmark_assets.cli.homes import measured
from benchmark_assets.cli.terminal import printable
from benchmark_assets.home.folder import Home
from benchmark_assets.report.guide.page import guide_chart, guide_page
from benchmark_assets.report.summary import summarise
from benchmark_assets.results.views import results_of
from benchmark_tasks.data.errors import CtxbenchError


def print_guide(home: Home, chart: Path | None) -> None:
    if chart and chart.suffix.casefold() != ".svg":
        raise CtxbenchError(f"--chart is written as SVG, so its name must end in .svg, unlike {chart.name}.")
    experiment = measured(home)
    with results_of(home) as connection:
        summary = summarise(experiment, connection)
        if not any(suite.advice.choice for suite in summary.suites):
            raise CtxbenchError("No suite has a pick, so there is no guide. `ctxbench advise` says why.")
        page = guide_page(experiment, connection, summary, chart.name if chart else None)
    if chart:
        chart.write_bytes(guide_chart(summary))
    print(printable(page), end="")
