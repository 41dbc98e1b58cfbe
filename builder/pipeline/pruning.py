"""Keeps what torchbuild holds under its size caps. The least recently used goes first."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from builder.model.settings import settings
from builder.model.value import digest
from builder.pipeline import cache_items
from builder.pipeline.workspace import workspaces
from builder.runtime.protocol import Runtime

# What was used this recently stays, since a build may be reading it.
_IN_USE_SECONDS = 24 * 3600


class _Candidate(NamedTuple):
    used: float
    size: int
    remove: Callable[[], object]
    is_rare: bool = False
    """Whether mirrors may have dropped it, as they do a distribution's packages."""


def _trim(candidates: list[_Candidate], cap: int) -> None:
    """Remove the least recently used candidates until the rest fit, and the rare ones last."""
    excess = sum(each.size for each in candidates) - cap
    idle = (each for each in candidates if time.time() - each.used >= _IN_USE_SECONDS)
    for each in sorted(idle, key=lambda each: (each.is_rare, each.used)):
        if excess <= 0:
            return
        each.remove()
        excess -= each.size


def prune() -> None:
    """Trim the downloads, whole or unfinished, and the kept wheels."""
    candidates = []
    for path in cache_items.items("files", "partial", "hashes", "wheels", "installs"):
        with suppress(OSError):
            remove = partial(cache_items.remove, path)
            is_rare = any(file.suffix in (".deb", ".rpm") for file in path.glob("*"))
            used, size = path.stat().st_mtime, cache_items.size_of(path)
            candidates.append(_Candidate(used, size, remove, is_rare))
    _trim(candidates, settings().caps().files)


def _use_stamp(runtime: Runtime, name: str) -> Path:
    return settings().cache_dir / "used" / digest(runtime.endpoint, name)[:32]


def note_use(runtime: Runtime, names: Iterable[str]) -> None:
    """Record that a build needs these images and volumes now. The engine keeps no such time."""
    for name in names:
        _use_stamp(runtime, name).parent.mkdir(parents=True, exist_ok=True)
        _use_stamp(runtime, name).touch()


def prune_runtime(runtime: Runtime) -> None:
    """Trim the images and the package volumes, once a day: the engine measures them slowly."""

    def last_use(name: str) -> float:
        stamp = _use_stamp(runtime, name)
        return stamp.stat().st_mtime if stamp.exists() else 0

    measured = last_use("measured")
    if time.time() - measured < _IN_USE_SECONDS:
        return
    note_use(runtime, ["measured"])
    if not measured:
        # Until uses have been recorded for a day, nothing is known to be idle.
        return
    for record in (workspace.record for workspace in workspaces(runtime)):
        note_use(runtime, [record.image, *record.sites.values()])
    # In reverse, so that an image goes before the one that it was built on.
    candidates = [
        _Candidate(last_use(each.name), each.size, partial(runtime.discard, each))
        for each in reversed(runtime.holdings())
        if each.kind == "image" or each.name.startswith(runtime.name("site-"))
    ]
    _trim(candidates, settings().caps().images)
