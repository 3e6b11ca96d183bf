"""`ctxbench guide`: the guide of one home or several, as Markdown."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmark_assets.cli.homes import measured
from benchmark_assets.cli.terminal import printable
from benchmark_assets.home.folder import Home
from benchmark_assets.report.guide.measured import Measured
from benchmark_assets.report.guide.names import Names
from benchmark_assets.report.guide.page import guide_page
from benchmark_assets.results.advice.advice import Criteria, advise
from benchmark_assets.results.views import results_of
from benchmark_tasks.data.errors import CtxbenchError


def _draw(names: Names, chart: Path) -> None:
    from benchmark_assets.report.guide.chart import guide_chart  # Matplotlib is slow to import

    try:
        chart.write_bytes(guide_chart(names))
    except OSError as error:
        raise CtxbenchError(f"Cannot write {chart}: {error.strerror}. Use another --chart.") from None


def print_guide(homes: Sequence[Home], chart: Path | None) -> None:
    if chart and chart.suffix.casefold() != ".svg":
        raise CtxbenchError(f"--chart is written as SVG, so its name must end in .svg, unlike {chart.name}.")
    suites = []
    with ExitStack() as opened:
        for experiment in [measured(home) for home in dict.fromkeys(homes)]:
            connection = opened.enter_context(results_of(experiment.home))
            advice = (advise(experiment, connection, name, Criteria()) for name in experiment.study.suites)
            suites += [Measured(experiment, connection, each) for each in advice]
        if not (picked := [suite for suite in suites if suite.advice.choice]):
            raise CtxbenchError("No suite has a pick, so there is no guide. `ctxbench advise` says why.")
        covered = {(suite.experiment.name, suite.name) for suite in picked}  # a study may be run in parts
        unpicked = [
            suite.name + f" of {suite.experiment.name}" * (len(homes) > 1)
            for suite in suites
            if (suite.experiment.name, suite.name) not in covered
        ]
        page = guide_page(names := Names(picked), unpicked, chart.name if chart else None)
        if chart:
            _draw(names, chart)
    print(printable(page), end="")
