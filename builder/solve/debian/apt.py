"""apt on private state: its settings, and what its failures mean."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from builder.errors import NetworkError
from builder.fetch.faults import MissingFileError
from builder.fetch.mirrors import Mirror
from builder.fetch.programs import Result
from builder.model.credentials import scrub
from builder.model.retrying import TransientError

COMPONENTS = ("main", "contrib", "non-free")
BAD_SIGNATURE = "bad-signature"
_TRANSIENT = re.compile(
    r"\b(408|429|50[0234])  |resolv|Could not connect|Unable to connect|Connection (failed|timed)"
    r"|Error reading from server|Hash Sum mismatch|unexpected size"
)
_UNSIGNED = re.compile(r"NO_PUBKEY|is not signed|signatures? (couldn't|were invalid)|Missing key")


@dataclass(frozen=True)
class Lists:
    """The package lists of one suite on one mirror."""

    mirror: Mirror
    suite: str
    sources: bool
    """Whether they are of source packages."""

    @property
    def kind(self) -> str:
        return "deb-src" if self.sources else "deb"

    def __str__(self) -> str:
        return f"The package list of Debian {self.suite}"

    def source_line(self, url: str, keyring: PurePath) -> str:
        """Return the line of sources.list that reads these lists at `url`."""
        # A snapshot's Release file is old, and so has usually expired.
        expiry = " check-valid-until=no" if self.mirror.snapshot else ""
        options = f"[arch=amd64 signed-by={keyring}{expiry}]"
        return f"{self.kind} {options} {url} {self.suite} {' '.join(COMPONENTS)}\n"

    def dropped(self, reason: str) -> MissingFileError:
        return MissingFileError(
            f"{self} could not be fetched from {self.mirror.label}: {reason}",
            "Check the suite's name. Mirrors drop old releases: name an archive that keeps them in "
            "TORCHBUILD_DEBIAN_SNAPSHOT.",
        )

    def update_error(self, stdout: str, stderr: str) -> NetworkError | TransientError:
        """Return the error for an `apt-get update` that failed with this output."""
        label, text = self.mirror.label, scrub(stderr, self.mirror.addresses)
        errors = (line[3:] for line in text.splitlines() if line.startswith("E: "))
        reason = next(errors, text.strip())
        if re.search(r"\b40[137]  ", reason):
            fix = "Check the login in that address, in apt's auth.conf or in the proxy setting."
            return NetworkError(f"{self} was refused by {label}: {reason}", fix)
        if _UNSIGNED.search(text) and not _TRANSIENT.search(reason):
            return NetworkError(
                f"{self} on {label} is refused, as Debian's keys do not sign it: {reason}",
                "Update debian-archive-keyring, or name a keyring in TORCHBUILD_DEBIAN_KEYRING.",
                cause=BAD_SIGNATURE,
            )
        if _TRANSIENT.search(scrub(stdout) + text):
            return TransientError(reason.rstrip("."))
        return self.dropped(reason)


@dataclass(frozen=True)
class Apt:
    """apt with verified lists."""

    mirror: Mirror
    url: str
    """The mirror's address as apt knows it."""
    run: Callable[..., Result]
    """Runs an apt command, given as its words."""


def configuration(folder: PurePath, state: PurePath, more: Mapping[str, str]) -> str:
    """Return an apt.conf that reads only `folder`, with its sources.list and its `empty` folder."""
    options = {
        **more,
        **{f"Dir::Etc::{key}": os.devnull for key in ("main", "preferences", "trusted")},
        **{
            f"Dir::Etc::{key}parts": folder / "empty"
            for key in ("", "source", "preferences", "trusted")
        },
        "Dir::Etc::sourcelist": folder / "sources.list",
        "Dir::State": state,
        "Dir::State::status": os.devnull,
        "Dir::Cache": state,
        "Dir::Log": state,
        "APT::Architecture": "amd64",
        "APT::Architectures": "amd64",
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": "root",
        # Some systems default to a newer solver, which can choose other packages.
        "APT::Solver": "internal",
        "APT::Update::Error-Mode": "any",
        "Acquire::ForceHash": "SHA256",
        "Acquire::Languages": "none",
        "Acquire::PDiffs": "false",
        "Acquire::Retries": "0",
        "Acquire::AllowReleaseInfoChange": "true",
        "Debug::NoLocking": "true",
    }
    return "".join(f'{key} "{value}";\n' for key, value in options.items())
