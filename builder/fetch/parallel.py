"""Runs a few transfers, or other steps that wait, at once."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

WORKERS = 4

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Call `work` on each item in threads, and return the results in order.

    After a failure no further item starts, and the error is raised. The threads are daemons, unlike
    an executor's, so a stalled server cannot hold up Ctrl-C.
    """
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}

    def serve() -> None:
        while not failures:
            try:
                position, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[position] = work(item)
            except BaseException as error:
                failures[position] = error

    threads = [threading.Thread(target=serve, daemon=True) for _ in items[:WORKERS]]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        waiting.clear()
    if failures:
        raise failures[min(failures)]
    return [results[position] for position in range(len(items))]


def at_once(*steps: Callable[[], Result]) -> list[Result]:
    """Call the steps in threads, as `in_parallel` does, and return their results in order."""
    return in_parallel(lambda step: step(), steps)
