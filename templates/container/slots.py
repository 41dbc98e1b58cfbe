"""Locks in a volume that every build shares. The kernel frees them when a holder dies."""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

from places import LOCKS


def short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:24]


@contextmanager
def exclusive(path: str) -> Iterator[None]:
    with open(path, "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def only_compiler_of(*identity: object) -> Iterator[None]:
    """A second build that needs the same object waits here, then finds it in the cache."""
    with exclusive(f"{LOCKS}/object-{short_hash(*identity)[:4]}"):
        yield


def _free_slot(count: int) -> TextIO:
    while True:
        for number in range(count):
            with ExitStack() as opened:
                file = opened.enter_context(open(LOCKS / f"slot-{number}", "w"))
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                opened.pop_all()
                return file
        time.sleep(0.05)


@contextmanager
def job_slot() -> Iterator[None]:
    """All builds together run no more compilers than one of them may.

    Builds with the same limit take turns. Otherwise one would take back each slot that it frees,
    and another's longest file would compile last, alone. Each limit has its own queue, so that a
    wait for a low limit's slots does not keep the others empty.
    """
    count = int(os.environ.get("TORCHBUILD_JOBS", "1"))
    with exclusive(f"{LOCKS}/queue-{count}"):
        slot = _free_slot(count)
    with slot:
        yield
