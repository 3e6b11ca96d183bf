"""What reaches the terminal. Results go to stdout, and everything else to stderr."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import box, progress
from rich.console import Console
from rich.table import Column
from rich.table import Table as Grid

from benchmark_assets.report.table import Table
from benchmark_resources.progress import Progress

SECONDS_BETWEEN_LINES = 30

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


class LiveProgress(Progress):
    """A moving bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        super().__init__(say)

    @contextmanager
    def counting(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        if not total:
            say(f"{label}: up to date.")
            yield lambda: None
            return
        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=_aside,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=600,
            disable=not _aside.is_terminal,
        )
        task, done = bar.add_task(label, total=total), 0
        started = said = time.monotonic()

        def advance() -> None:
            nonlocal done, said
            done += 1
            if _aside.is_terminal:
                bar.advance(task)
            elif time.monotonic() - said > SECONDS_BETWEEN_LINES:
                say(f"{label}: {done:,} of {total:,}.")
                said = time.monotonic()

        with bar:
            yield advance
        say(f"{label}: {done:,} in {time.monotonic() - started:,.1f} s.")
