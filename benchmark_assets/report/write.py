"""Writes a home's report folder."""

import base64
import hashlib
from collections import defaultdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from jinja2 import Environment

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.comparison import ComparisonPage
from benchmark_assets.report.glossary import strategies_in_words
from benchmark_assets.report.guide.picks import guide_table
from benchmark_assets.report.notes import write_notes
from benchmark_assets.report.picks import device_choices
from benchmark_assets.report.rendering import load_templates
from benchmark_assets.report.summary import Summary, summarise
from benchmark_assets.report.transcripts import pages
from benchmark_assets.results.spreadsheet import write_query
from benchmark_assets.results.views import Connection
from benchmark_tasks.data.files import replacing, write_text

_CSV = {
    "attempts": "from attempts",
    "retrieval": "from retrieval order by suite, strategy, scale, task_id",
    "calls": "select * exclude (request, reply, sent, received) from calls order by call_id",
    "audits": "from audits order by suite, audit",
    "coverage": "from coverage order by all",
}


def _scripted(templates: Environment, name: str, values: dict[str, Any]) -> str:
    """Renders a page with the script of its name. It may run that one, known by its hash, and no other."""
    script = templates.get_template(f"{name}.js").render()
    sha256 = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return templates.get_template(f"{name}.html").render(values, script=script, script_sha256=sha256)


def _write_comparison(
    path: Path, templates: Environment, shared: dict[str, Any], comparison: ComparisonPage
) -> list[str]:
    """Writes the page and returns its suites."""
    if not (data := comparison.data()):
        path.unlink(missing_ok=True)
        return []
    write_text(path, _scripted(templates, "compare", {**shared, "data": data}))
    return [suite["name"] for suite in data["suites"]]


def _write_pages(
    folder: Path, templates: Environment, shared: dict[str, Any], connection: Connection
) -> None:
    """Writes index.html, which ends with the first page of attempts, and the pages that follow it."""
    contents: dict[tuple[str, str], int] = {}
    stale, first, comparison = set(folder.glob("attempts-*.html")), {}, ComparisonPage(shared["summary"])
    for number, (attempts, more) in enumerate(pages(connection), start=1):
        comparison.add(attempts, number)
        for attempt in attempts:
            contents.setdefault((attempt["suite"], attempt["cell"]), number)
        page = {**shared, "attempts": attempts, "number": number, "more": more}
        if number == 1:
            first = page
        else:
            stale.discard(path := folder / f"attempts-{number}.html")
            write_text(path, templates.get_template("attempts.html").render(page))
    compared = _write_comparison(folder / "compare.html", templates, shared, comparison)
    index = {**first, "contents": contents, "compared": compared}
    write_text(folder / "index.html", _scripted(templates, "index", index))
    for path in stale:
        path.unlink()


def write_report(experiment: Experiment, connection: Connection) -> Summary:
    folder, templates = experiment.home.report, load_templates()
    with FileLock(experiment.home.path / "report.lock"):
        summary = summarise(experiment, connection)
        advice = [suite.advice.advice for suite in summary.suites]
        devices, opening = device_choices(experiment, connection, [each.advice for each in summary.suites])
        shared = {
            "summary": summary,
            "devices": devices,
            "opening": opening,
            "glossary": {each.name: strategies_in_words(experiment, each.name) for each in summary.suites},
            "written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC by ctxbench {version('ctxbench')}",
            "csv": list(_CSV),
            "units": defaultdict(
                str, {each.name: each.answers.results.unit or "" for each in summary.suites}
            ),
            "guide": guide_table(experiment, connection, advice),
        }
        shared["notes_pages"] = write_notes(
            experiment.home,
            connection,
            lambda notes, kept: templates.get_template("notes.html").render(shared, notes=notes, kept=kept),
        )
        for name, sql in _CSV.items():
            with replacing(folder / f"{name}.csv") as draft, draft.open("w", encoding="utf-8") as file:
                write_query(file, connection, sql)
        write_text(folder / "report.md", templates.get_template("report.md").render(shared))
        _write_pages(folder, templates, shared, connection)
    return summary
