"""Writes a home's report folder."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from importlib.metadata import version

from filelock import FileLock
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from benchmark_assets.experiment import Experiment
from benchmark_assets.report.charts import accuracy_chart, retrieval_chart
from benchmark_assets.report.device_chart import device_chart
from benchmark_assets.report.notes import write_notes
from benchmark_assets.report.summary import Summary, summarise
from benchmark_assets.report.table import figure
from benchmark_assets.report.transcripts import pages
from benchmark_assets.results.spreadsheet import write_query
from benchmark_assets.results.views import Connection
from benchmark_tasks.files import replacing, write_text

_CSV = {
    "attempts": "from attempts",
    "retrieval": "from retrieval order by suite, strategy, scale, task_id",
    "calls": "select * exclude (request, reply, sent, received) from calls order by call_id",
    "audits": "from audits order by suite, audit",
    "coverage": "from coverage order by all",
}


def _markdown_text(text: str) -> str:
    """An underscore inside a word is no markup, and a plain name in backticks is only ever code."""
    marks = r"(?<!`)(`[\w .:=/-]+`)(?!`)|[\\`*\[\]<>|&~$]|(?<!\w)_+|_+(?!\w)"
    return re.sub(marks, lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("benchmark_assets.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "text": _markdown_text,
        "figure": figure,
        "accuracy_chart": accuracy_chart,
        "device_chart": device_chart,
        "retrieval_chart": retrieval_chart,
    }
    return templates


def write_report(experiment: Experiment, connection: Connection) -> Summary:
    folder, templates = experiment.home.report, _templates()
    with FileLock(experiment.home.path / "report.lock"):
        summary = summarise(experiment, connection)
        written = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC by ctxbench {version('ctxbench')}"
        units = defaultdict(str, {suite.name: suite.answers.results.unit or "" for suite in summary.suites})
        shared = {"summary": summary, "written": written, "csv": list(_CSV), "units": units}
        shared["shelves"] = write_notes(
            experiment.home,
            connection,
            lambda shelf, kept: templates.get_template("notes.html").render(shared, shelf=shelf, kept=kept),
        )
        for name, sql in _CSV.items():
            with replacing(folder / f"{name}.csv") as draft, draft.open("w", encoding="utf-8") as file:
                write_query(file, connection, sql)
        write_text(folder / "report.md", templates.get_template("report.md").render(shared))

        contents: dict[tuple[str, str], int] = {}
        stale, first = set(folder.glob("attempts-*.html")), {}
        for number, (attempts, more) in enumerate(pages(connection), start=1):
            for attempt in attempts:
                contents.setdefault((attempt["suite"], attempt["cell"]), number)
            page = {**shared, "attempts": attempts, "number": number, "more": more}
            if number == 1:
                first = page
            else:
                stale.discard(path := folder / f"attempts-{number}.html")
                write_text(path, templates.get_template("attempts.html").render(page))
        write_text(
            folder / "index.html", templates.get_template("index.html").render(first, contents=contents)
        )
        for path in stale:
            path.unlink()
    return summary
