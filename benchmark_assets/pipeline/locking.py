"""How the command line, the UI and the sensors take turns in a home."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import Timeout

from benchmark_assets.home.folder import Home


@contextmanager
def taking_turns(home: Home, say: Callable[[str], None]) -> Iterator[None]:
    lock = home.run_lock()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Another run is using this home. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
