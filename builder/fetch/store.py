"""The download store: each file once, under its SHA-256.

ROOT/files/SHA256/NAME   complete files; the folder's modification time is their last use
ROOT/partial/SHA256      transfers to resume
ROOT/indexes/            the mirrors' package lists
ROOT/locks/
"""

import errno
import logging
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from builder.errors import DiskError, InputError, NetworkError
from builder.fetch.debian_images import DebianImages
from builder.fetch.meter import Meter
from builder.fetch.parallel import in_parallel
from builder.model.events import Note, Notify, ignore
from builder.model.files import file_sha256
from builder.model.lock import Artifact

if TYPE_CHECKING:
    from builder.fetch.mirrors import Address

_log = logging.getLogger(__name__)

Kind = Literal["conda", "pypi", "debian", "base", "url", "local"]

# Smaller files are hashed at every use. Larger ones are hashed once a run, or if they change.
LARGE = 16 << 20
INDEX_SECONDS = 3600


def is_fresh(index: Path) -> bool:
    """Return whether a stored package list is recent enough to solve with."""
    return index.exists() and abs(time.time() - index.stat().st_mtime) < INDEX_SECONDS


class Store:
    """Downloads files and keeps them by hash. Safe to share between threads and processes."""

    def __init__(
        self, root: Path, notify: Notify = ignore, images: DebianImages | None = None
    ) -> None:
        self.root = root
        self._notify, self._images = notify, images
        self._verified: set[tuple[Path, int, int, int]] = set()

    def path(self, artifact: Artifact) -> Path:
        """Return where the file is kept, whether or not it is there."""
        return self.root / "files" / artifact.sha256 / artifact.file

    def has(self, artifact: Artifact) -> bool:
        """Return whether the file is stored with the right hash, and if so mark it as used."""
        path = self.path(artifact)
        if not path.is_file():
            return False
        status = path.stat()
        state = (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if state not in self._verified and file_sha256(path) != artifact.sha256:
            return False
        if status.st_size >= LARGE:
            self._verified.add(state)
        with suppress(OSError):
            os.utime(path.parent)
        return True

    def sizes(self, artifacts: Sequence[Artifact]) -> dict[Artifact, int]:
        """Return each file's size: the lock's, or else the stored file's, a mirror's or 0."""
        sizes = {artifact: artifact.size for artifact in artifacts}

        def find(artifact: Artifact) -> None:
            if (path := self.path(artifact)).is_file():
                sizes[artifact] = path.stat().st_size
            elif artifact.kind in ("pypi", "url"):
                from builder.fetch.locations import served_size

                sizes[artifact] = served_size(artifact, self._notify)

        # The download reports what is wrong with a mirror.
        with suppress(NetworkError, InputError):
            in_parallel(find, [artifact for artifact, size in sizes.items() if not size])
        return sizes

    def fetch(self, artifact: Artifact) -> Path:
        """Download the file unless it is stored, and return its path."""
        return self.fetch_all([artifact])[0]

    def fetch_all(self, artifacts: Iterable[Artifact]) -> tuple[Path, ...]:
        """Download the files that are absent or damaged, and return every path in order."""
        wanted = list(artifacts)
        distinct = list({self.path(artifact): artifact for artifact in wanted}.values())
        present = in_parallel(self.has, distinct)
        absent = [artifact for artifact, here in zip(distinct, present, strict=True) if not here]
        _log.debug("Reused %d of %d files from the store", sum(present), len(distinct))
        if absent:
            label = absent[0].file if len(absent) == 1 else f"{len(absent)} files"
            meter = Meter(label, {each.sha256: each.size for each in absent}, self._notify)
            absent.sort(key=lambda artifact: -artifact.size)
            in_parallel(partial(self._download, meter), absent)
            meter.finish()
        return tuple(map(self.path, wanted))

    def add(self, file: Path, *, kind: Kind, name: str, version: str = "") -> Artifact:
        """Copy a local file into the store, and return its record for the lock."""
        if not file.is_file():
            raise InputError(f"{file} is not a file.", "Check the path.")
        artifact = Artifact(
            kind=kind,
            name=name,
            version=version,
            file=re.sub(r"^[.-]|[\\\x00-\x1f]", "_", file.name),
            sha256=file_sha256(file),
            size=file.stat().st_size,
        )
        with self._partial_file(artifact) as unfinished:
            if not self.has(artifact):
                shutil.copyfile(file, unfinished)
                if file_sha256(unfinished) != artifact.sha256:
                    unfinished.unlink()
                    raise InputError(f"{file} changed while it was read.", "Run the command again.")
                self._publish(unfinished, artifact)
        return artifact

    def add_as(self, file: Path, artifact: Artifact) -> bool:
        """Copy in a locked file, whatever its name is now. Return False if its hash differs."""
        added = self.add(file, kind="local", name=artifact.name)
        if added.sha256 == artifact.sha256 and added.file != artifact.file:
            self.path(added).replace(self.path(artifact))
        return added.sha256 == artifact.sha256

    def add_download(self, address: "Address", *, kind: Kind, name: str) -> Artifact:
        """Download and store a file whose index gives no SHA-256."""
        from builder.fetch.download import download_unverified

        with self.scratch() as folder:
            file = folder / Path(address.name).name
            download_unverified(address, file, self._notify)
            return self.add(file, kind=kind, name=name)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Hold the lock called `name`, against other threads and processes."""
        from filelock import FileLock

        with self._writing_in("locks") as locks, FileLock(locks / name):
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a temporary folder on the store's disk."""
        from tempfile import TemporaryDirectory

        with (
            self._writing_in("partial") as parent,
            TemporaryDirectory(prefix="torchbuild-", dir=parent) as folder,
        ):
            yield Path(folder).resolve()

    def _download(self, meter: Meter, artifact: Artifact) -> None:
        from builder.fetch.locations import download_artifact

        with self._partial_file(artifact) as unfinished:
            if self.has(artifact):
                return
            if self.path(artifact).exists():
                self._notify(Note(text=f"The stored {artifact.file} is damaged.", warning=True))
            advance = partial(meter.advance, artifact.sha256)
            download_artifact(artifact, unfinished, self._notify, advance, self._images)
            self._publish(unfinished, artifact)

    @contextmanager
    def _partial_file(self, artifact: Artifact) -> Iterator[Path]:
        """Lock an artifact, and yield the path that it is written to until it is complete."""
        with self.locked(artifact.sha256), self._writing_in("partial") as folder:
            yield folder / artifact.sha256

    def _publish(self, unfinished: Path, artifact: Artifact) -> None:
        # No fsync: a file that a power cut damages fails its hash and is fetched again.
        path = self.path(artifact)
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.chmod(0o644)
        unfinished.replace(path)

    @contextmanager
    def _writing_in(self, name: str) -> Iterator[Path]:
        """Create a folder of the store, and report a full disk as a DiskError meanwhile."""
        try:
            (self.root / name).mkdir(parents=True, exist_ok=True)
            yield self.root / name
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise DiskError(
                f"There is no room left for downloads in {self.root}.",
                "Free some (`torchbuild clean --dry-run` shows what torchbuild holds), "
                "or move the store with TORCHBUILD_CACHE_DIR.",
            ) from None
