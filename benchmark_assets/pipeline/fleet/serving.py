"""A worker's life. It counts as alive for as long as Postgres holds its claim."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet.settings import Fleet, check_redis, named
from benchmark_resources.ledger.postgres import Postgres
from benchmark_resources.sandbox.child import Child
from benchmark_resources.secrets import Redactor
from benchmark_tasks.data.errors import CtxbenchError


def _relay(celery: Child, say: Callable[[str], None]) -> None:
    while line := celery.announcement():
        say(line)


@contextmanager
def serving(home: Home, worker: str, say: Callable[[str], None]) -> Iterator[Callable[[], None]]:
    """Yields a check, which raises once the worker can no longer work."""
    fleet = Fleet.of(home)
    check_redis(fleet.redis)
    with ExitStack() as held:
        database = held.enter_context(closing(Postgres(fleet.postgres)))
        if not database.claim(fleet.queue(worker)):
            raise CtxbenchError(
                f"{named(worker)} is running already. For a second worker on one computer, give its "
                "device another `machine`."
            )
        scratch = held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        settings = {"home": str(home.path), "worker": worker, "scratch": scratch}
        celery = held.enter_context(closing(Child("benchmark_assets.pipeline.worker", settings)))
        threading.Thread(target=_relay, args=(celery, say), daemon=True).start()

        def check() -> None:
            database.check()
            if not celery.alive():
                raise CtxbenchError(f"{named(worker)} has ended ({Redactor()(celery.last_words())}).")

        yield check
