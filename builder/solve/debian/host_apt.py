"""Runs this machine's apt on private state, so that it needs no root and changes nothing."""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import getproxies_environment

from builder.errors import UnavailableError
from builder.fetch.connection import ca_file, credentials_for
from builder.fetch.context import Context
from builder.fetch.programs import Result, raise_if_disk_full, run_program
from builder.fetch.settings import apt as apt_settings
from builder.fetch.store import is_fresh
from builder.model.events import Note
from builder.model.retrying import retried
from builder.model.settings import settings
from builder.model.value import digest
from builder.solve.debian.apt import Apt, Lists, configuration

_log = logging.getLogger(__name__)
# Only these settings are taken from the host: not its hooks, pins or relaxed signature checks.
_INHERITED = re.compile(r"acquire::(https?::.*[^:]|check-valid-until|check-date|forceipv[46])")


def is_installed() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("apt-cache"))


def _keyring() -> Path:
    """Return Debian's keyring, or raise UnavailableError if it or apt is missing."""
    if not is_installed():
        raise UnavailableError(
            "Choosing Debian packages needs apt, which this machine does not have.",
            "Run `torchbuild matrix lock` on Debian; the lock then works here.",
            cause="no-apt",
        )
    if keyring := apt_settings.keyring():
        return keyring
    raise UnavailableError(
        "Debian's archive keyring was not found, so its signatures cannot be checked.",
        "Install debian-archive-keyring, or name the file in TORCHBUILD_DEBIAN_KEYRING.",
        cause="no-debian-keyring",
    )


def _configure(folder: Path, state: Path, lists: Lists, keys: Path) -> Apt:
    """Write a private apt configuration, with its package lists in `state`.

    The files that can hold a password go in `folder`, which is private and short-lived.
    """
    for each in (folder / "empty", state / "lists/partial", state / "archives/partial"):
        each.mkdir(parents=True, exist_ok=True)
    keyring, mirror = shutil.copyfile(keys, folder / f"keyring{keys.suffix}"), lists.mirror
    if credentials := credentials_for(mirror, mirror.url):
        mirror = mirror.with_credentials(*credentials)
    # apt decodes the line once, and then the credentials once more.
    line = lists.source_line(mirror.url.replace("%", "%25"), keyring)
    (folder / "sources.list").write_text(line, "utf-8")
    # apt builds its cache anew, which takes a second, when the sources look newer than it.
    for name in ("sources.list", "empty"):
        os.utime(folder / name, (1, 1))
    options = {"Acquire::https::CaInfo": ca} if (ca := ca_file(mirror.route)) else {}
    inherited = apt_settings.host_options().items()
    options |= {key: value for key, value in inherited if _INHERITED.fullmatch(key)}
    (folder / "apt.conf").write_text(configuration(folder, state, options), "utf-8")

    def run(*command: str) -> Result:
        _log.debug("Running %s for %s", " ".join(command[:2]), mirror.label)
        # apt reads these in lower case only.
        proxies = {f"{scheme}_proxy": url for scheme, url in getproxies_environment().items()}
        own = {"APT_CONFIG": str(folder / "apt.conf"), "LC_ALL": "C"}
        return run_program(command, {**settings().environ, **proxies, **own})

    return Apt(mirror, mirror.url, run)


@contextmanager
def opened(context: Context, lists: Lists) -> Iterator[Apt]:
    """Yield apt, once it has fetched and verified the lists."""
    keys, label = _keyring(), lists.mirror.label
    content = digest(lists.mirror.url, digest(keys.read_bytes().hex()))
    name = f"{lists.kind}-{lists.suite}-{content[:12]}"
    state = context.store.root.resolve() / "indexes" / name
    with context.store.locked(name), TemporaryDirectory(prefix="torchbuild-apt-") as folder:
        apt = _configure(Path(folder), state, lists, keys)

        def update() -> None:
            if (result := apt.run("apt-get", "update")).returncode:
                raise_if_disk_full(result)
                with_login = replace(lists, mirror=apt.mirror)
                raise with_login.update_error(result.stdout, result.stderr)

        if is_fresh(state / "updated"):
            _log.debug("Reused the package list of Debian %s from %s", lists.suite, label)
        else:
            context.notify(Note(text=f"Reading the package list of Debian {lists.suite}."))
            retried(update, str(lists), label, context.notify)
            (state / "updated").touch()
        yield apt
