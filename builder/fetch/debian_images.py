"""Debian's own images, which supply what this machine lacks: apt, the keys and the addresses."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from builder.errors import TorchbuildError, UnavailableError
from builder.facts.toolkits import DEFAULT_SUITE, debian_suites
from builder.model.events import Notify
from builder.model.settings import settings
from builder.runtime.values import Spec

if TYPE_CHECKING:
    from builder.fetch.mirrors import Mirror
    from builder.runtime.protocol import Runtime

_SHOW_SOURCES = "cat /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources 2>/dev/null"
# A comment above each source has the address of the snapshot that the image was made from.
_ADDRESS = re.compile(r"(?m)^(?:(# *(?:deb )?)|deb |URIs: *)(?:\[.*\] )?(https?://\S+)")


@dataclass(frozen=True)
class DebianImage:
    runtime: "Runtime"
    name: str
    sources: str
    """The text of its apt sources."""

    def mirrors(self) -> tuple["Mirror", ...]:
        """Return the image's mirror, unless the user's settings name one, and then its snapshot."""
        from builder.fetch.mirrors import Mirror
        from builder.fetch.settings import apt

        has_own = any(not mirror.snapshot for mirror in apt.known_mirrors())
        found = {url: bool(comment) for comment, url in _ADDRESS.findall(self.sources)}
        mirrors = [
            Mirror(url, f"the {'snapshot' if old else 'mirror'} in Debian's image", snapshot=old)
            for url, old in sorted(found.items(), key=lambda each: each[1])
            if "security" not in url and (old or not has_own)
        ]
        return tuple(map(apt.with_apt_settings, mirrors))


class DebianImages:
    """Pulls each suite's image when it is first needed, and remembers a failure for the run."""

    def __init__(self, connect: Callable[[], "Runtime"]) -> None:
        self._connect, self._guard = connect, threading.Lock()
        self._tried: dict[str, DebianImage | TorchbuildError] = {}

    def _open(self, name: str, notify: Notify) -> DebianImage:
        runtime = self._connect()
        if not runtime.images.exists(name):
            try:
                runtime.images.pull(name, notify)
            except TorchbuildError as error:
                fix = "Name a registry that has it in TORCHBUILD_DEBIAN_IMAGE, with no tag."
                raise UnavailableError(error.message, fix, cause=error.cause) from None
        output = bytearray()
        with runtime.temporary(Spec(image=name, command=["sh", "-c", _SHOW_SOURCES])) as container:
            container.run(output.extend)
        return DebianImage(runtime, name, output.decode(errors="replace"))

    def instead_of(self, lack: UnavailableError, suite: str, notify: Notify) -> DebianImage:
        """Return the suite's image. If it cannot be had, raise the `lack` that it was to mend."""
        repository = settings().environ.get("TORCHBUILD_DEBIAN_IMAGE", "").strip() or "debian"
        name = f"{repository}:{suite}-slim"
        with self._guard:
            if name not in self._tried:
                try:
                    self._tried[name] = self._open(name, notify)
                except TorchbuildError as error:
                    self._tried[name] = error
        if isinstance(found := self._tried[name], DebianImage):
            return found
        problem = f"{lack.message}\n  The image {name} would serve instead, but: {found.message}"
        raise type(lack)(problem, f"{lack.fix}\n  Or, for the image: {found.fix}", cause=lack.cause)

    def all_mirrors(self, lack: UnavailableError, notify: Notify) -> Iterator["Mirror"]:
        """Yield the mirrors of each suite that a toolchain can use, as a file names no suite."""
        mirrors = self.instead_of(lack, DEFAULT_SUITE, notify).mirrors()
        yield from mirrors
        for suite in debian_suites():
            with suppress(UnavailableError):
                others = self.instead_of(lack, suite, notify).mirrors()
                yield from (mirror for mirror in others if mirror not in mirrors)
                mirrors += others
