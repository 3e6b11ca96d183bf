"""`ctxbench fleet init` and `ctxbench fleet worker`. A worker's own process stays light, with no Dagster."""

import time
from contextlib import suppress

from benchmark_assets.cli.homes import alone_in
from benchmark_assets.cli.signals import stop_on_signals
from benchmark_assets.cli.terminal import say, short
from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet.addresses import postgres_address, redis_address
from benchmark_assets.pipeline.fleet.serving import serving
from benchmark_assets.pipeline.fleet.settings import Fleet, check_extra, check_redis, command_for, named
from benchmark_partitions.study import Study
from benchmark_resources.ledger.moving import move_to_postgres
from benchmark_tasks.data.errors import CtxbenchError, some


def _machines(study: Study) -> dict[str, str]:
    return {name: device.machine for name, device in study.devices.items() if device.machine}


def init(experiment: Experiment, postgres: str, redis: str) -> None:
    home, postgres, redis = experiment.home, postgres_address(postgres), redis_address(redis)
    check_extra()
    experiment.load_keys()
    check_redis(redis)

    from benchmark_assets.pipeline.instance import make_fleet_instance

    home.create()
    with alone_in(home), home.if_no_ui() as alone:
        if not alone:
            raise CtxbenchError(f"A UI is serving {short(home.path)}. Stop it first.")
        fleet = Fleet(move_to_postgres(home.ledger, postgres), redis)
        make_fleet_instance(home, fleet)
        fleet.keep_in(home)
        experiment.remember()
        home.mark_as_last()
    say(
        f"Study `{experiment.name}`, in {short(home.path)}, has a fleet. Its schema is {fleet.postgres.name}."
    )
    machines = dict.fromkeys(_machines(experiment.study).values())
    for machine in machines:
        say(f"On {machine}, start {command_for(machine)}, with --home as that machine sees it.")
    if not machines:
        say("No device names a `machine` yet, so every cell runs here.")


def _worker_named(study: Study, name: str) -> str:
    """The machine that a name stands for. A machine's name beats a device's, since messages give that."""
    machines = _machines(study)
    known = {**machines, **{machine: machine for machine in machines.values()}}
    if found := known.get(name) or {key.casefold(): each for key, each in known.items()}.get(name.casefold()):
        return found
    if name in study.devices:
        raise CtxbenchError(f"The device `{name}` names no `machine`, so its cells run on the coordinator.")
    raise CtxbenchError(
        f"The home's study has no device or machine `{name}`. Those with workers: "
        f"{some(known, 12) or 'none'}. "
        "After editing the study, run `ctxbench run --no-models` on the coordinator."
    )


def worker(home: Home, name: str) -> None:
    stop_on_signals()
    Fleet.of(home)
    experiment = recall(home)
    experiment.load_keys()
    machine = _worker_named(experiment.study, name)
    devices = [device for device, its in _machines(experiment.study).items() if its == machine]
    with suppress(KeyboardInterrupt), serving(home, machine, say) as check:
        say(f"{named(machine)} is starting, for {some(devices)} in {short(home.path)}. Ctrl-C stops it.")
        while True:
            check()
            time.sleep(1)
