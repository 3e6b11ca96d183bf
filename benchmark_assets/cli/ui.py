"""`ctxbench ui`, `fleet coordinator` and `env`: Dagster's own programs, pointed at a home."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress

from benchmark_assets.cli.homes import say_study
from benchmark_assets.cli.signals import stop_on_signals
from benchmark_assets.cli.terminal import say, short
from benchmark_assets.home.experiment import recall
from benchmark_assets.home.folder import VARIABLE, Home
from benchmark_assets.pipeline.fleet.serving import serving
from benchmark_assets.pipeline.fleet.settings import COORDINATOR, Fleet
from benchmark_assets.pipeline.instance import MODULE, clear_last_ui, make_instance, open_instance
from benchmark_resources.ledger.postgres import Postgres
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.origin import Live

HOST = "127.0.0.1"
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


def ui(home: Home, port: int) -> int:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise CtxbenchError(f"Cannot use port {port}: {os.strerror(error.errno or 0)}. Set --port.") from None
    if home.fleet.exists():
        recall(home).load_keys()  # Dagster's own processes need the servers' passwords
    variables = {**os.environ, **_variables(home), "PYTHONWARNINGS": "ignore:Function `dev_command`"}
    variables.pop("DAGSTER_MODULE_NAME", None)
    with home.if_no_ui() as alone:
        if not alone:  # two daemons would each launch every schedule
            raise CtxbenchError(f"Another `ctxbench ui` is serving {short(home.path)}. Use it, or stop it.")
        clear_last_ui(home)
        _say_schedules(home)
        stop_on_signals()
        with _coordinating(home) if home.fleet.exists() else nullcontext(lambda: None) as check:
            return _serve(variables, port, check)


def coordinator(home: Home, port: int) -> int:
    Fleet.of(home)
    return ui(home, port)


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
    for name, suite in study.suites.items():
        if isinstance(suite.data, Live):
            then = (
                "It is pinned"
                if suite.snapshot
                else f"New data is measured, within {study.budget.usd} USD in all"
            )
            say(f"{name} is refreshed on the schedule `{suite.data.schedule}` (UTC). {then}.")


def _serve(variables: dict[str, str], port: int, check: Callable[[], None]) -> int:
    say(f"Dagster's UI is starting at http://{HOST}:{port}. Ctrl-C stops it.")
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
