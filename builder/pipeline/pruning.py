"""Keeps the downloads and the kept wheels under their size cap."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from builder.model.home import cache_dir
from builder.model.sizes import parse_size

_VARIABLE = "TORCHBUILD_CACHE_SIZE"
_IN_USE_SECONDS = 24 * 3600


def size_of(path: Path) -> int:
    total = 0
    for folder, _, names in os.walk(path):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_size
    return total


def size_cap() -> int:
    return parse_size(os.environ.get(_VARIABLE) or "40G", _VARIABLE)


def prune() -> None:
    """The least recently used go first. What was used today stays: a build may be reading it."""
    items = []
    for path in (*cache_dir().glob("files/*"), *cache_dir().glob("wheels/*")):
        with suppress(OSError):
            items.append((path.stat().st_mtime, size_of(path), path))
    excess = sum(size for _, size, _ in items) - size_cap()
    for used, size, path in sorted(items):
        if excess <= 0 or time.time() - used < _IN_USE_SECONDS:
            return
        shutil.rmtree(path, ignore_errors=True)
        excess -= size
