"""Runs the host's apt on private state, so that it needs no root and changes nothing."""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import getproxies_environment

from builder.errors import InputError, NetworkError, UnavailableError
from builder.fetch.connection import ca_file, credentials_for
from builder.fetch.context import Context
from builder.fetch.mirrors import Mirror
from builder.fetch.programs import Result, raise_if_disk_full, run_program
from builder.fetch.settings import apt as apt_settings
from builder.fetch.store import is_fresh
from builder.model.credentials import scrub
from builder.model.events import Note
from builder.model.retrying import TransientError, retried
from builder.model.settings import settings
from builder.model.value import digest

_log = logging.getLogger(__name__)

COMPONENTS = "main contrib non-free"
# Only these settings are taken from the host: not its hooks, pins or relaxed signature checks.
_INHERITED = re.compile(r"acquire::(https?::.*[^:]|check-valid-until|check-date|forceipv[46])")
_TRANSIENT = re.compile(
    r"\b(408|429|50[0234])  |resolv|Could not connect|Unable to connect|Connection (failed|timed)"
    r"|Error reading from server|Hash Sum mismatch|unexpected size"
)
_UNSIGNED = re.compile(r"NO_PUBKEY|is not signed|signatures? (couldn't|were invalid)|Missing key")


@dataclass(frozen=True)
class Apt:
    """apt, configured for one suite on one mirror."""

    config: Path
    mirror: Mirror

    def run(self, *command: str) -> Result:
        """Run an apt command with this configuration."""
        _log.debug("Running %s for %s", " ".join(command[:2]), self.mirror.label)
        # apt reads these in lower case only.
        proxies = {f"{scheme}_proxy": url for scheme, url in getproxies_environment().items()}
        own = {"APT_CONFIG": str(self.config), "LC_ALL": "C"}
        return run_program(command, {**settings().environ, **proxies, **own})


def is_installed() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("apt-cache"))


def _keyring() -> Path:
    """Return Debian's keyring, or raise UnavailableError if it or apt is missing."""
    if not is_installed():
        raise UnavailableError(
            "Choosing Debian packages needs apt, which this machine does not have.",
            "Run `torchbuild matrix lock` on Debian or Ubuntu; the lock then works here.",
            cause="no-apt",
        )
    if keyring := apt_settings.keyring():
        return keyring
    raise UnavailableError(
        "Debian's archive keyring was not found, so its signatures cannot be checked.",
        "Install debian-archive-keyring, or name the file in TORCHBUILD_DEBIAN_KEYRING.",
        cause="no-debian-keyring",
    )


def _configure(folder: Path, state: Path, mirror: Mirror, kind: str, suite: str) -> Apt:
    """Write a private apt configuration, with its package lists in `state`.

    The files that can hold a password go in `folder`, which is private and short-lived.
    """
    empty = folder / "empty"
    empty.mkdir()
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "archives/partial").mkdir(parents=True, exist_ok=True)
    keyring = shutil.copyfile(_keyring(), folder / f"keyring{_keyring().suffix}")
    # A snapshot's Release file is old, and so has usually expired.
    expiry = " check-valid-until=no" if mirror.snapshot else ""
    if credentials := credentials_for(mirror, mirror.url):
        mirror = mirror.with_credentials(*credentials)
    # apt decodes the line once, and then the credentials once more.
    url = mirror.url.replace("%", "%25")
    line = f"{kind} [arch=amd64 signed-by={keyring}{expiry}] {url} {suite} {COMPONENTS}\n"
    (folder / "sources.list").write_text(line, "utf-8")
    # apt builds its cache anew, which takes a second, when the sources look newer than it.
    for path in (folder / "sources.list", empty):
        os.utime(path, (1, 1))
    inherited = apt_settings.host_options().items()
    options = {
        **({"Acquire::https::CaInfo": ca} if (ca := ca_file(mirror.route)) else {}),
        **{key: value for key, value in inherited if _INHERITED.fullmatch(key)},
        **{f"Dir::Etc::{key}": os.devnull for key in ("main", "preferences", "trusted")},
        **{f"Dir::Etc::{key}parts": empty for key in ("", "source", "preferences", "trusted")},
        "Dir::Etc::sourcelist": folder / "sources.list",
        "Dir::State": state,
        "Dir::State::status": os.devnull,
        "Dir::Cache": state,
        "Dir::Log": state,
        "APT::Architecture": "amd64",
        "APT::Architectures": "amd64",
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": "root",
        "Acquire::ForceHash": "SHA256",
        "Acquire::Languages": "none",
        "Acquire::PDiffs": "false",
        "Acquire::Retries": "0",
        "Acquire::AllowReleaseInfoChange": "true",
        "Debug::NoLocking": "true",
    }
    text = "".join(f'{key} "{value}";\n' for key, value in options.items())
    (folder / "apt.conf").write_text(text, "utf-8")
    return Apt(folder / "apt.conf", mirror)


def _update(apt: Apt, what: str) -> None:
    """Run `apt-get update` once, and raise a TransientError or a NetworkError if it fails."""
    result = apt.run("apt-get", "update", "-o", "APT::Update::Error-Mode=any")
    if result.returncode == 0:
        return
    raise_if_disk_full(result)
    text = scrub(result.stderr, apt.mirror.addresses)
    reason = next((line[3:] for line in text.splitlines() if line.startswith("E: ")), text.strip())
    if re.search(r"\b40[137]  ", reason):
        fix = "Check the login in that address, in apt's auth.conf or in the proxy setting."
        raise NetworkError(f"{what} was refused by {apt.mirror.label}: {reason}", fix)
    if _UNSIGNED.search(text) and not _TRANSIENT.search(reason):
        raise NetworkError(
            f"{what} on {apt.mirror.label} is refused, as Debian's keys do not sign it: {reason}",
            "Update debian-archive-keyring, or name a keyring in TORCHBUILD_DEBIAN_KEYRING.",
            cause="bad-signature",
        )
    if _TRANSIENT.search(scrub(result.stdout) + text):
        raise TransientError(reason.rstrip("."))
    raise NetworkError(
        f"{what} could not be fetched from {apt.mirror.label}: {reason}",
        "Check the suite's name. Mirrors drop old releases: name an archive that keeps them in "
        "TORCHBUILD_DEBIAN_SNAPSHOT.",
    )


@contextmanager
def opened(context: Context, suite: str, *, sources: bool = False) -> Iterator[Apt]:
    """Yield apt with the suite's verified package lists, from the first mirror that has them."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*", suite):
        raise InputError(f"{suite!r} is not a Debian suite.", "Use a name such as bookworm.")
    kind, what = "deb-src" if sources else "deb", f"The package list of Debian {suite}"
    errors = []
    keys = digest(_keyring().read_bytes().hex())
    for mirror in apt_settings.mirrors():
        name = f"{kind}-{suite}-{digest(mirror.url, keys)[:12]}"
        state = context.store.root.resolve() / "indexes" / name
        with context.store.locked(name), TemporaryDirectory(prefix="torchbuild-apt-") as folder:
            apt = _configure(Path(folder), state, mirror, kind, suite)
            stamp = state / "updated"
            if is_fresh(stamp):
                _log.debug("Reused the package list of Debian %s from %s", suite, mirror.label)
            else:
                context.notify(Note(text=f"Reading the package list of Debian {suite}."))
                try:
                    retried(partial(_update, apt, what), what, mirror.label, context.notify)
                except NetworkError as error:
                    errors.append(error)
                    continue
                stamp.touch()
            yield apt
            return
    raise errors[0]
