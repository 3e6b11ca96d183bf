"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from benchmark_assets.home.folder import Home

Study = Annotated[
    str | None,
    typer.Argument(
        help="A study file, or a built-in one's name. Without one: ./study.yaml if it exists, else `default`."
    ),
]
Data = Annotated[
    Path | None, typer.Option(help="Run the default study on this table, feed, document or chat log.")
]
Tasks = Annotated[Path | None, typer.Option(help="Ask the questions in this task file.")]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only each suite's first N tasks.")]
Only = Annotated[
    list[str] | None,
    typer.Option(
        metavar="AXIS=NAME", help="Only this suite, model, strategy, harness or device. Repeatable."
    ),
]
RetryFailed = Annotated[
    bool, typer.Option("--retry-failed", help="Run attempts again that ended in errors, or are invalid.")
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Measure again, and reuse no stored answer.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")]
Margin = Annotated[
    str, typer.Option(metavar="POINTS", help="How far behind the best a cheaper cell may be, as 5 or 0.05.")
]
Ram = Annotated[str | None, typer.Option(metavar="SIZE", help="The most memory, as in 1GB.")]
Latency = Annotated[
    str | None, typer.Option(metavar="TIME", help="The longest median time to an answer, as in 2s or 500ms.")
]
Usd = Annotated[float | None, typer.Option(min=0, help="The most that a question may cost.")]
StudyHome = Annotated[
    Path | None, typer.Option(help="Where the results are kept.", show_default=".ctxbench/<study>")
]
LastHome = Annotated[Path | None, typer.Option(help="The home to use.", show_default="the last one run")]


def home_of(given: Path | None) -> Home:
    return Home.at(given) if given else Home.last()
