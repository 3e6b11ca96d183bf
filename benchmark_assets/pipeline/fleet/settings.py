"""A home's fleet, and which of its workers this process is."""

import json
import os
from dataclasses import dataclass
from importlib.util import find_spec

from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet.addresses import REDIS_PASSWORD, with_password
from benchmark_resources.ledger.postgres import NO_EXTRA, Place
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_text

WORKER = "CTXBENCH_WORKER"

# The worker for all that names no machine. No machine can have this name.
COORDINATOR = "_coordinator"


def this_worker() -> str:
    return os.environ.get(WORKER, COORDINATOR)


def named(worker: str) -> str:
    return "The coordinator" if worker == COORDINATOR else f"The worker `{worker}`"


def command_for(worker: str) -> str:
    return "`ctxbench fleet coordinator`" if worker == COORDINATOR else f"`ctxbench fleet worker {worker}`"


def check_extra() -> None:
    if not all(map(find_spec, ("dagster_celery", "dagster_postgres", "redis"))):
        raise CtxbenchError(NO_EXTRA)


def check_redis(address: str) -> None:
    import redis

    try:
        with redis.Redis.from_url(with_password(address), socket_timeout=10) as client:
            client.ping()
    except (redis.RedisError, TypeError, ValueError) as error:
        raise CtxbenchError(
            f"Cannot use Redis at {address} ({error}). Check the address, the server and {REDIS_PASSWORD}."
        ) from None


@dataclass(frozen=True)
class Fleet:
    postgres: Place
    redis: str

    @classmethod
    def of(cls, home: Home) -> "Fleet":
        if not home.fleet.exists():
            raise CtxbenchError(
                f"{home.path} has no fleet. Set one up with `ctxbench fleet init`, or give its --home."
            )
        check_extra()
        try:
            redis, postgres = json.loads(home.fleet.read_bytes())["redis"], Place.kept_in(home.ledger)
        except (ValueError, LookupError, TypeError):
            raise CtxbenchError(f"{home.fleet} is damaged. Run `ctxbench fleet init` again.") from None
        if not postgres:
            raise CtxbenchError(f"{home.ledger} no longer says where the ledger is. Restore it.")
        return cls(postgres, redis)

    def keep_in(self, home: Home) -> None:
        write_text(home.fleet, json.dumps({"redis": self.redis}))

    def queue(self, worker: str) -> str:
        """A worker also claims this name in Postgres, for as long as it lives."""
        return f"{self.postgres.name}.{worker}"
