"""`clean`: what torchbuild holds, and removing it. A running build keeps all that it may need."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from builder.engine.connection import Engine, connect
from builder.engine.inventory import Holding, discard, holdings
from builder.errors import EngineError
from builder.model.events import Note, Notify
from builder.model.home import cache_dir
from builder.pipeline.pruning import size_of
from builder.pipeline.run import owner
from builder.pipeline.workspace import workspaces

KINDS = ("trees", "images", "compiler-cache", "downloads", "wheels", "jobs")
_FOLDERS = {
    "downloads": ("files", "partial", "indexes", "git", "hashes"),
    "wheels": ("wheels",),
    "jobs": ("jobs",),
}


@dataclass(frozen=True, kw_only=True)
class Tally:
    kind: str
    size: int
    removed: int
    in_use: bool


class _Busy(Exception):
    pass


def _kind(engine: Engine, holding: Holding) -> str:
    role = holding.name.removeprefix(engine.name(""))
    if role == "ccache":
        return "compiler-cache"
    shared = holding.kind == "volume" and role.startswith(("site-", "locks"))
    return "images" if holding.kind == "image" or shared else "trees"


def _any_run() -> bool:
    for sign in cache_dir().glob("runs/*"):
        try:
            with FileLock(sign, blocking=False):
                sign.unlink(missing_ok=True)
        except Timeout:
            return True
    return False


def _remove_idle_trees(engine: Engine, held: list[Holding]) -> int:
    def busy() -> None:
        raise _Busy

    removed = 0
    for workspace in workspaces(engine):
        own = [each for each in held if each.name.startswith(workspace.name)]
        try:
            with workspace.held(busy):
                if not any(each.running and each.name == workspace.name for each in own):
                    workspace.discard()
                    removed += sum(each.size for each in own)
        except _Busy:
            continue
    return removed


def _remove_all(engine: Engine, held: list[Holding]) -> int:
    # An image goes only after those that were built on it.
    order = [each for each in held if each.kind != "image"]
    order += [each for each in reversed(held) if each.kind == "image"]
    return sum(each.size for each in order if discard(engine, each))


def _remove_folder(folder: Path) -> int:
    before = size_of(folder)
    shutil.rmtree(folder, ignore_errors=True)
    return before - size_of(folder)


def clean(kinds: Collection[str], notify: Notify) -> list[Tally]:
    """Removes `kinds`, and measures every kind."""
    engine, held = None, []
    try:
        engine = connect(owner())
        held = holdings(engine)
    except EngineError as error:
        notify(Note(text=f"{error.message} What it holds is left out.", warning=True))
    # A compile outlives a killed client. Its helper containers do not count.
    compiles = {workspace.name for workspace in workspaces(engine)} if engine else set()
    busy = _any_run() or any(each.running and each.name in compiles for each in held)
    tallies = []
    for kind in KINDS:
        own = [each for each in held if engine and _kind(engine, each) == kind]
        folders = [cache_dir() / name for name in _FOLDERS.get(kind, ())]
        size = sum(each.size for each in own) + sum(map(size_of, folders))
        removed = 0
        if kind in kinds and engine and kind == "trees":
            removed = _remove_idle_trees(engine, own)
        if kind in kinds and not busy:
            removed = (_remove_all(engine, own) if engine else 0) + sum(
                map(_remove_folder, folders)
            )
        tallies.append(Tally(kind=kind, size=size, removed=removed, in_use=busy and removed < size))
    return tallies
