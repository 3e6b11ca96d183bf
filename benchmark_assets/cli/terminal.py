"""What reaches the terminal. Results go to stdout, and everything else to stderr."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import box, progress
from rich.console import Console
from rich.table import Column
from rich.table import Table as Grid

from benchmark_assets.report.table import Table
from benchmark_resources.progress import Forecast, Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_aside = Console(stderr=True, markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """Escapes control characters, so that data and replies cannot steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(message: str) -> None:
    _aside.print(printable(message), soft_wrap=True)


def short(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def show(table: Table) -> None:
    columns = (
        Column(printable(name), justify="left" if at < table.labels else "right", overflow="fold")
        for at, name in enumerate(table.header)
    )
    grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in table.rows:
        grid.add_row(*map(printable, row))
    out = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 10_000)
    if table.title:
        out.print(f"\n{printable(table.title)}", style="bold")
    out.print(grid)


class _TimeLeft(progress.ProgressColumn):
    def __init__(self, forecast: Forecast) -> None:
        super().__init__()
        self._forecast = forecast

    def render(self, task: progress.Task) -> str:
        return str(self._forecast)


class LiveProgress(Progress):
    """A moving bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        super().__init__(say)

    @contextmanager
    def _showing(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        if not _aside.is_terminal:
            with super()._showing(label, total) as show:
                yield show
            return
        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            _TimeLeft(self.forecast),
            console=_aside,
            transient=True,
            refresh_per_second=2,
        )
        task = bar.add_task(label, total=total)
        with bar:
            yield lambda done: bar.update(task, completed=done)
