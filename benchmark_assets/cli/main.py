"""The commands and their flags. Each imports what it needs when it runs, so that the others start quickly."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from benchmark_assets.cli.fleet_commands import fleet
from benchmark_assets.cli.options import (
    Data,
    Fresh,
    LastHome,
    Latency,
    Limit,
    Margin,
    Only,
    Port,
    Ram,
    RetryFailed,
    Study,
    StudyHome,
    Tasks,
    Usd,
    home_of,
)
from benchmark_assets.cli.terminal import say
from benchmark_tasks.data.errors import CtxbenchError

FAILED_IN_PART, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Measure what should reach a language model, for your data, your questions and your device.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def init(
    data: Annotated[
        Path | None,
        typer.Argument(help="A table, a GTFS or news feed, documents, conversations or a git repository."),
    ] = None,
    tasks: Annotated[
        Path | None, typer.Option(help="Your own questions. The columns Question and Answer are enough.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The data's, if not UTF-8, such as cp1252.")] = None,
    model: Annotated[
        str | None, typer.Option(help="A LiteLLM name, a GGUF file or a Hugging Face repository.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(help="The address of that model's server.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Write over ./study.yaml.")] = False,
) -> None:
    """Write a commented study.yaml for your data."""
    from benchmark_assets.cli.init.command import init

    init(data, model, base_url, force, tasks, encoding)


@app.command()
def run(
    study: Study = None,
    data: Data = None,
    tasks: Tasks = None,
    no_models: Annotated[bool, typer.Option("--no-models", help="Call no language model.")] = False,
    limit: Limit = None,
    only: Only = None,
    retry_failed: RetryFailed = False,
    fresh: Fresh = False,
    race: Annotated[bool, typer.Option("--race", help="Stop running cells that clearly lose.")] = False,
    no_race: Annotated[
        bool, typer.Option("--no-race", help="Run every cell to the end, despite `race: true`.")
    ] = False,
    margin: Margin = "5",
    home: StudyHome = None,
) -> None:
    """Measure what is not yet measured, and write the report."""
    from benchmark_assets.cli.criteria import read_margin
    from benchmark_assets.home.experiment import choose
    from benchmark_assets.pipeline.scope import Scope, read_only

    experiment, share = choose(study, home, data, tasks), read_margin(margin)
    part = read_only(experiment.study, only or ())
    races = (race or experiment.study.race) and not no_race
    scope = Scope(experiment, part, not no_models, limit, retry_failed, share if races else None, fresh)

    from benchmark_assets.cli.run import run

    if not run(scope):
        raise typer.Exit(FAILED_IN_PART)


@app.command()
def plan(
    study: Study = None,
    data: Data = None,
    tasks: Tasks = None,
    probe: Annotated[
        bool, typer.Option("--probe", help="Make one metered call per model, to check it and time it.")
    ] = False,
    limit: Limit = None,
    only: Only = None,
    retry_failed: RetryFailed = False,
    fresh: Fresh = False,
    home: StudyHome = None,
) -> None:
    """List the cells, calls, tokens and worst-case cost of a run. Sends nothing."""
    from benchmark_assets.cli.plan import plan
    from benchmark_assets.home.experiment import choose
    from benchmark_assets.pipeline.scope import Scope, read_only

    experiment = choose(study, home, data, tasks)
    scope = Scope(experiment, read_only(experiment.study, only or ()), True, limit, retry_failed)
    if not plan(experiment, scope, probe, fresh):
        raise typer.Exit(FAILED_IN_PART)


@app.command()
def refresh(
    study: Study = None,
    only: Only = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Keep the data that was held back. Its change was meant.")
    ] = False,
    home: StudyHome = None,
) -> None:
    """Fetch the study's sources, and keep a snapshot of each that passes its checks."""
    from benchmark_assets.cli.refresh import refresh
    from benchmark_assets.home.experiment import choose
    from benchmark_assets.pipeline.scope import Scope, read_only

    experiment = choose(study, home)
    scope = Scope(experiment, read_only(experiment.study, only or ()), False, None, False)
    if not refresh(experiment, scope, accept):
        raise typer.Exit(FAILED_IN_PART)


@app.command()
def context(
    data: Annotated[Path, typer.Argument(help="A table, a feed, documents, conversations, or a study file.")],
    question: str,
    strategy: Annotated[str, typer.Option(help="A built-in strategy, or file.py:Class.")] = "lookup",
    context_budget: Annotated[
        int | None,
        typer.Option(
            min=1, help="The most tokens to hand over.", show_default="1200; 2000 for conversations"
        ),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The data's, if not UTF-8, such as cp1252.")] = None,
) -> None:
    """Show what a strategy would hand the model for a question."""
    from benchmark_assets.cli.context import show_context

    show_context(data, question, strategy, context_budget, encoding)


@app.command()
def advise(
    ram: Ram = None,
    latency: Latency = None,
    usd: Usd = None,
    margin: Margin = "5",
    questions: Annotated[int, typer.Option(min=1, help="Spread preparing over so many questions.")] = 1000,
    json: Annotated[
        bool, typer.Option("--json", help="Print a list, with an object for each suite.")
    ] = False,
    home: LastHome = None,
) -> None:
    """Recommend the cheapest cell that is about as accurate as the best, and say how sure that is."""
    from benchmark_assets.cli.advise import give_advice
    from benchmark_assets.cli.criteria import read_criteria

    give_advice(home_of(home), read_criteria(ram, latency, usd, margin, questions), json)


@app.command()
def check(
    against: Annotated[
        Path | None, typer.Option(metavar="HOME", help="An earlier home to compare with. It is only read.")
    ] = None,
    margin: Annotated[
        str, typer.Option(metavar="POINTS", help="The largest loss that is no regression, as 5 or 0.05.")
    ] = "5",
    min_accuracy: Annotated[
        str | None, typer.Option(metavar="SHARE", help="The least accuracy, as 80% or 0.8.")
    ] = None,
    max_latency: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The longest median time to an answer, as in 2s or 500ms."),
    ] = None,
    max_usd: Annotated[float | None, typer.Option(min=0, help="The most that a question may cost.")] = None,
    only: Only = None,
    no_models: Annotated[
        bool, typer.Option("--no-models", help="Check retrieval, and no model's answers.")
    ] = False,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write Markdown.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    home: LastHome = None,
) -> None:
    """Fail if a cell is worse than in an earlier home, or misses a limit. Exits 3 if it cannot tell."""
    from benchmark_assets.cli.check import check, read_thresholds

    thresholds = read_thresholds(margin, min_accuracy, max_latency, max_usd)
    raise typer.Exit(check(home_of(home), against, thresholds, only or (), markdown, junit, not no_models))


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder or an earlier export. It names the package.")
    ],
    suite: Annotated[str | None, typer.Option(help="Which suite, if the study has several.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="The data to index. With --strategy, no study is needed.")
    ] = None,
    strategy: Annotated[
        str | None, typer.Option(help="A strategy's name, or file.py:Class.", show_default="the pick")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting of the strategy. Repeatable."),
    ] = None,
    context_budget: Annotated[int | None, typer.Option(min=1, help="The most tokens to hand over.")] = None,
    ram: Ram = None,
    latency: Latency = None,
    usd: Usd = None,
    margin: Margin = "5",
    home: LastHome = None,
) -> None:
    """Write the pick, its index and its prompt as a package that runs without ctxbench."""
    from benchmark_assets.cli.criteria import read_criteria
    from benchmark_assets.cli.export.choice import choose
    from benchmark_assets.cli.export.package import export
    from benchmark_assets.results.advice.advice import Criteria

    criteria = read_criteria(ram, latency, usd, margin, Criteria.questions)
    export(choose(home, suite, strategy, data, settings or (), context_budget, criteria), folder)


@app.command()
def guide(
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw an SVG chart, to keep beside the page.")
    ] = None,
    home: Annotated[
        list[Path] | None, typer.Option(help="A home to use. Repeatable.", show_default="the last one run")
    ] = None,
) -> None:
    """Print what to use for each kind of data, question and device, as a Markdown page."""
    from benchmark_assets.cli.guide import print_guide

    print_guide([home_of(each) for each in home or ()] or [home_of(None)], chart)


@app.command()
def query(
    sql: Annotated[str, typer.Argument(help="Over attempts, retrieval, calls, audits and other views.")],
    csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV, and nothing else.")] = False,
    home: LastHome = None,
) -> None:
    """Run DuckDB SQL over the results."""
    from benchmark_assets.cli.query import query

    query(home_of(home), sql, csv)


@app.command()
def reference(
    topic: Annotated[Literal["settings", "columns", "strategies"], typer.Argument(help="What to list.")],
    word: Annotated[
        str | None, typer.Argument(help="Only this view or kind of suite, or what mentions this word.")
    ] = None,
) -> None:
    """List the keys of study and task files, the columns of the results, or the strategies."""
    from benchmark_assets.cli.reference import print_reference

    print_reference(topic, word)


@app.command()
def invalidate(
    reason: Annotated[str | None, typer.Option(help="Why these attempts cannot be trusted.")] = None,
    only: Only = None,
    run: Annotated[
        str | None, typer.Option(metavar="last|ID", help="Only the last run's attempts, or a Dagster run's.")
    ] = None,
    undo: Annotated[int | None, typer.Option(metavar="NUMBER", help="Take back this invalidation.")] = None,
    home: LastHome = None,
) -> None:
    """Leave attempts out of every comparison, with a reason. With no option, list what is left out."""
    from benchmark_assets.cli.invalidate import invalidate

    invalidate(home_of(home), reason, only or (), run, undo)


@app.command()
def fetch(
    sets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SET]...", help="Such as wtq or locomo.", show_default="all of them"),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="Take the files that are here, and download nothing."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Download a set that is there already.")] = False,
) -> None:
    """Get public sets into your cache folder, for a study to name as public:SET."""
    from benchmark_assets.cli.fetch import fetch

    if not fetch(sets or (), folder, force):
        raise typer.Exit(FAILED_IN_PART)


@app.command()
def install(name: Annotated[str, typer.Argument(help="openclaw or typescript")]) -> None:
    """Install an optional harness or parser into your cache folder."""
    from benchmark_assets.harnesses.openclaw.install import install
    from benchmark_tasks.suites.kinds import parts

    own = {key: run for each in parts("commands:INSTALLS").values() for key, run in each.items()}
    typer.echo(own[name.casefold()]() if name.casefold() in own else install(name))


@app.command()
def ui(
    study: Annotated[
        str | None,
        typer.Argument(help="A study file, or a built-in one's name. Without one: the last one run."),
    ] = None,
    port: Port = 3000,
    home: LastHome = None,
) -> None:
    """Start Dagster's UI and daemon, from which a study can be run."""
    from benchmark_assets.cli.ui import experiment_for, ui

    raise typer.Exit(ui(experiment_for(study, home), port))


@app.command()
def serve(
    study: Annotated[str, typer.Argument(help="A study file, or a built-in one's name.")] = "retention",
    data: Annotated[Path | None, typer.Option(help="Serve the episodes in this JSON file.")] = None,
    suite: Annotated[str | None, typer.Option(help="Which suite, if the study has several.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 for any.")] = 8000,
) -> None:
    """Serve a retention suite's episodes by the OpenEnv protocol."""
    from benchmark_assets.cli.serve import serve
    from benchmark_assets.home.experiment import choose

    serve(choose(study, None, data).study, suite, port)


@app.command()
def env(home: LastHome = None) -> None:
    """Print the exports that Dagster's own commands need: eval "$(ctxbench env)"."""
    from benchmark_assets.cli.ui import env

    env(home_of(home))


app.add_typer(fleet, name="fleet")


def main() -> None:
    # Imports make a million lasting objects, which Python would search for cycles over and over, and at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="ctxbench")
    except (CtxbenchError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # what DuckDB makes of Ctrl-C
            raise
        sys.exit(INTERRUPTED)
