"""`ctxbench ui`, `fleet coordinator` and `env`: Dagster's own programs, pointed at a home."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from benchmark_assets.cli.homes import alone_in, say_study
from benchmark_assets.cli.options import home_of
from benchmark_assets.cli.signals import stop_on_signals
from benchmark_assets.cli.terminal import say, short
from benchmark_assets.home.experiment import Experiment, choose, recall
from benchmark_assets.home.folder import VARIABLE, Home
from benchmark_assets.pipeline.fleet.serving import serving
from benchmark_assets.pipeline.fleet.settings import COORDINATOR, Fleet
from benchmark_assets.pipeline.instance import MODULE, clear_last_ui, make_instance, open_instance
from benchmark_assets.pipeline.order import has_run_with_models
from benchmark_assets.pipeline.report_link import HOST, PORT_VARIABLE, report_url, serving_report
from benchmark_assets.runner.upgrade import note_conditions
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.postgres import Postgres
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.origin import Live

SECONDS_TO_STOP = 20

# Each gets its own variable. DAGSTER_MODULE_NAME would reach the webserver of `dagster dev` too, and hang it.
_COMMANDS = ("ASSET_MATERIALIZE", "ASSET_LIST", "DEFINITIONS_VALIDATE", "DEV")


def _variables(home: Home) -> dict[str, str]:
    say_study(recall(home))
    make_instance(home)
    modules = {f"DAGSTER_CLI_{command}_MODULE_NAME": MODULE for command in _COMMANDS}
    return {VARIABLE: str(home.path), "DAGSTER_HOME": str(home.dagster), **modules}


def env(home: Home) -> None:
    for name, value in _variables(home).items():
        print(f"export {name}={shlex.quote(value)}")


def experiment_for(study: str | None, home: Path | None) -> Experiment:
    """The study that is named, else the one that the home remembers, else the one that `run` would take."""
    if study is not None:
        return choose(study, home)
    if (found := home_of(home)).study.exists():
        return recall(found)
    return choose(None, found.path if home or os.environ.get(VARIABLE) else None)


def _remember(experiment: Experiment) -> None:
    """Dagster's processes load the study that the home remembers. A run that is under way keeps its own."""
    home = experiment.home
    if home.study.exists():
        with suppress(CtxbenchError):  # a damaged one is replaced
            if recall(home) == experiment:
                return
    with alone_in(home), closing(Ledger(home.ledger, experiment.study.budget.usd)) as ledger:
        note_conditions(home, ledger)
        experiment.remember()
    home.mark_as_last()


def ui(experiment: Experiment, port: int) -> int:
    home = experiment.home
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise CtxbenchError(f"Cannot use port {port}: {os.strerror(error.errno or 0)}. Set --port.") from None
    if home.fleet.exists():
        experiment.load_keys()  # Dagster's own processes need the servers' passwords
    home.create()
    with home.if_no_ui() as alone:
        if not alone:  # two daemons would each launch every schedule
            raise CtxbenchError(f"Another `ctxbench ui` is serving {short(home.path)}. Use it, or stop it.")
        _remember(experiment)
        variables = {**os.environ, **_variables(home), "PYTHONWARNINGS": "ignore:Function `dev_command`"}
        variables.pop("DAGSTER_MODULE_NAME", None)
        clear_last_ui(home)
        _say_schedules(home)
        stop_on_signals()
        with (
            serving_report(home) as report_port,
            _coordinating(home) if home.fleet.exists() else nullcontext(lambda: None) as check,
        ):
            say(f"Dagster's UI is starting at http://{HOST}:{port}. Ctrl-C stops it.")
            say(f"Run the study at http://{HOST}:{port}/locations/{MODULE}/jobs/measure/playground")
            say(f"Its report will be at {report_url(home, report_port)}")
            return _serve(variables | {PORT_VARIABLE: str(report_port)}, port, check)


def coordinator(home: Home, port: int) -> int:
    Fleet.of(home)
    return ui(recall(home), port)


@contextmanager
def _coordinating(home: Home) -> Iterator[Callable[[], None]]:
    """A worker for the runs that name no machine, and a watch on all the workers."""
    from benchmark_assets.pipeline.watch import Watch  # needs the extra

    fleet = Fleet.of(home)
    with (
        serving(home, COORDINATOR, say) as check_worker,
        closing(Postgres(fleet.postgres)) as database,
        open_instance(home) as instance,
    ):
        watch = Watch(fleet, database, instance)

        def check() -> None:
            check_worker()
            watch.look()

        yield check


def _say_schedules(home: Home) -> None:
    study = recall(home).study
    within = f"within {study.budget.usd} USD in all"
    for name, suite in study.suites.items():
        if isinstance(suite.data, Live):
            if suite.snapshot:
                then = "It is pinned"
            elif has_run_with_models(home):
                then = f"New data is measured, {within}"
            else:
                then = f"No model is called until you run the study. Then new data is measured, {within}"
            say(f"{name} is refreshed on the schedule `{suite.data.schedule}` (UTC). {then}.")


def _serve(variables: dict[str, str], port: int, check: Callable[[], None]) -> int:
    command = ["dagster", "dev", "-m", MODULE, "--host", HOST, "--port", str(port), "--log-level", "warning"]
    # In a group of its own, since `dagster dev` does not always take its children with it.
    dagster = subprocess.Popen([sys.executable, "-m", *command], env=variables, process_group=0)
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return dagster.wait(1)
            check()
    except KeyboardInterrupt:
        dagster.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            dagster.wait(SECONDS_TO_STOP)
        return 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(dagster.pid, signal.SIGKILL)
