"""The commands under `ctxbench fleet`, and their flags."""

from typing import Annotated

import typer

from benchmark_assets.cli.options import LastHome, Port, Study, StudyHome, home_of

fleet = typer.Typer(help="Run a study's devices on other machines.", no_args_is_help=True)


@fleet.command("init")
def fleet_init(
    postgres: Annotated[
        str, typer.Option(help="postgresql://USER@HOST:5432/DATABASE. The password goes in PGPASSWORD.")
    ],
    redis: Annotated[str, typer.Option(help="redis://HOST:6379/0. The password goes in REDIS_PASSWORD.")],
    study: Study = None,
    home: StudyHome = None,
) -> None:
    """Write a home's configuration for a fleet, and move its ledger to Postgres."""
    from benchmark_assets.cli.fleet import init
    from benchmark_assets.home.experiment import choose

    init(choose(study, home), postgres, redis)


@fleet.command()
def coordinator(port: Port = 3000, home: LastHome = None) -> None:
    """Start Dagster's UI and daemon, and a worker for all that names no machine."""
    from benchmark_assets.cli.ui import coordinator

    raise typer.Exit(coordinator(home_of(home), port))


@fleet.command()
def worker(
    device: Annotated[str, typer.Argument(help="A device of the study, or the `machine` that it names.")],
    home: LastHome = None,
) -> None:
    """Start the worker that runs a device's cells on this machine."""
    from benchmark_assets.cli.fleet import worker

    worker(home_of(home), device)
