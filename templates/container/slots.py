"""Locks in a volume that every build shares. The kernel frees them when a holder dies."""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def job_slot() -> Iterator[None]:
    """All builds together run no more compilers than one of them may."""
    count = int(os.environ.get("TORCHBUILD_JOBS", "1"))
    while True:
        for number in range(count):
            with open(LOCKS / f"slot-{number}", "w") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
        time.sleep(0.05)
