"""A compiler cache that machines share, for a compile that has no network."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from builder.errors import EngineError, InputError, NetworkError
from builder.lock.base import site_certificates
from builder.model.credentials import without_credentials
from builder.model.events import Note, Notify
from builder.pipeline.run import Run
from builder.pipeline.workspace import Workspace
from builder.runtime.values import Spec
from builder.sources.folder.own_outputs import mark_folder
from builder.toolchain.layers import GUEST_COMMAND

_SCHEMES = {"redis": "redis", "rediss": "redis", "http": "http", "https": "http"}


@dataclass(frozen=True)
class Remote:
    """The variables and volumes that connect the compile's container to the shared cache."""

    environment: dict[str, str] = field(default_factory=dict)
    volumes: dict[str, str] = field(default_factory=dict)


def check_address(address: str) -> None:
    """Raise unless the address is a folder, or a URL that ccache can use."""
    if "://" not in address or address.startswith("file://"):
        return
    with suppress(ValueError):
        url = urlsplit(address)
        if url.scheme in _SCHEMES and url.hostname and url.port != 0:
            return
    raise InputError(
        f"{without_credentials(address)} cannot be a compiler cache.",
        "Give redis://HOST[:PORT][/DB], an http:// or https:// address, or a folder.",
    )


def _remote(storage: str, path: str, volume: str) -> Remote:
    # With `reshare`, what only this machine had is sent on as well.
    return Remote({"CCACHE_REMOTE_STORAGE": storage, "CCACHE_RESHARE": "1"}, {path: volume})


@contextmanager
def _relayed(address: str, workspace: Workspace, volume: str, notify: Notify) -> Iterator[Remote]:
    """Run a container that relays between the compile and a cache server."""
    runtime, url = workspace.runtime, urlsplit(address)
    spec = Spec(
        image=workspace.record.image,
        name=volume,
        command=[*GUEST_COMMAND, "build.relay"],
        volumes={"/relay": volume},
        host_network=True,
    )
    with runtime.temporary(spec) as relay:
        relay.put("/", {"remote-cache.json": json.dumps(address).encode(), **site_certificates()})
        relay.start()
        while "ready" not in relay.output() and relay.state().running:
            time.sleep(0.1)
        if relay.state().running:
            storage = f"{_SCHEMES[url.scheme]}://127.0.0.1:{{port}}{url.path}"
            yield _remote(storage, "/relay", volume)
        else:
            why = relay.output().strip().rpartition("\n")[2]
            text = f"The shared cache {without_credentials(address)} does not answer: {why}."
            notify(Note(text=f"{text} Building without it.", warning=True))
            yield Remote()


def _settled_files(folder: Path) -> dict[str, Path]:
    """List the folder's files, except unreadable ones and those that a build is still writing."""
    return {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*")
        if path.suffix != ".partial" and path.is_file() and os.access(path, os.R_OK)
    }


@contextmanager
def _synced(
    folder: Path, workspace: Workspace, volume: str, notify: Notify, *, must_write: bool
) -> Iterator[Remote]:
    """Copy a cache folder into the volume, and copy the new files back afterwards."""

    def warn(error: OSError | EngineError) -> None:
        why = error.strerror if isinstance(error, OSError) else error.message
        notify(Note(text=f"The shared cache {folder} cannot be used: {why}.", warning=True))

    spec = Spec(
        image=workspace.record.image, name=volume, command=["true"], volumes={"/shared": volume}
    )
    with workspace.runtime.temporary(spec) as carrier:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # So that it is no part of a source folder around it. A read-only cache still serves.
            with suppress(OSError):
                mark_folder(folder)
            carrier.put("/shared", _settled_files(folder))
        except (OSError, EngineError) as error:
            warn(error)
            yield Remote()
            return
        try:
            yield _remote("file:/shared", "/shared", volume)
        finally:
            # Also after a failure or a time limit: the next job starts from these objects.
            try:
                carrier.export("/shared", folder, only_changed=True)
            except OSError as error:
                if must_write:
                    raise
                warn(error)


@contextmanager
def remote_cache(run: Run, workspace: Workspace, notify: Notify) -> Iterator[Remote]:
    """Make the `--remote-cache` available to a compile. If it cannot be used, only warn.

    A share has no other result, so it fails then.
    """
    address = run.options.remote_cache
    if not address or run.options.no_cache:
        yield Remote()
        return
    volume = workspace.runtime.volumes.ensure(f"{workspace.name}-remote")
    if urlsplit(address).scheme in _SCHEMES:
        opened = _relayed(address, workspace, volume, notify)
    else:
        folder = Path(address.removeprefix("file://")).expanduser()
        opened = _synced(folder, workspace, volume, notify, must_write=bool(run.options.share))
    try:
        with opened as remote:
            if run.options.share and not remote.environment:
                problem = "A share goes only into the shared cache, which cannot be used."
                raise NetworkError(problem, "Check the address in --remote-cache.")
            yield remote
    finally:
        with suppress(EngineError):
            workspace.runtime.volumes.remove(volume)
