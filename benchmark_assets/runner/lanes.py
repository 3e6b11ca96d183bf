"""Runs work side by side, on threads."""

import queue
import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_lanes(
    items: Iterable[Item],
    lanes: int,
    do: Callable[[Item, int], Iterable[Result]],
    keep: Callable[[Result], None],
) -> None:
    """Does the items on several threads, and keeps each of an item's results as it comes, one at a time.

    Unlike a pool, it returns at once on Ctrl-C or a fault, and keeps nothing after that: what is still
    running then fails only because it is being torn down.
    """
    waiting, turn, stopping = iter(items), threading.Lock(), threading.Event()
    endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

    def take() -> Item | None:
        with turn:
            return None if stopping.is_set() else next(waiting, None)

    def work(lane: int) -> None:
        try:
            for result in (result for item in iter(take, None) for result in do(item, lane)):
                with turn:
                    if stopping.is_set():
                        break
                    keep(result)
            endings.put(None)
        except BaseException as error:
            endings.put(error)

    try:
        for lane in range(lanes):
            threading.Thread(target=work, args=[lane], daemon=True).start()
        for _ in range(lanes):
            if error := endings.get():
                raise error
    finally:
        stopping.set()
