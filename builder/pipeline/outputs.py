"""Manages an entry's output folder, and the copy of each finished build in the cache."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from builder.errors import InputError
from builder.model.files import file_sha256, replacing, write_text
from builder.model.installed import SMOKE
from builder.model.lock import Artifact
from builder.model.manifest import Manifest
from builder.model.settings import settings
from builder.model.value import digest
from builder.pipeline.file_locks import holding
from builder.sources.folder.own_outputs import MARK, mark_folder

MANIFEST = "manifest.json"
REHEARSAL = "rehearsal.json"
SHARE = "share.json"
_BESIDE_WHEEL = ("build.log", "Dockerfile", "smoke.py")
_LAST_GOOD = "last-good"
_ALWAYS_HASHED = 64 << 20


class FolderBusyError(InputError):
    """Another run owns the entry's folder, so nothing may be written there."""


def kept_folder(key: str) -> Path:
    """Return the cache folder for the finished build with this key."""
    return settings().cache_dir / "wheels" / key


@contextmanager
def claimed(folder: Path, matrix: str, when_waiting: Callable[[], None]) -> Iterator[None]:
    """Lock an entry's folder. Wait for a run of the same matrix, and refuse any other."""

    def refuse() -> None:
        raise FolderBusyError(
            f"Another run is writing {folder}, for another matrix with the same entry id.",
            "Give each run its own --out, or rename one of the builds.",
        )

    mark_folder(folder)
    per_matrix = settings().cache_dir / f"locks/out-{digest(str(folder.resolve()), matrix)[:24]}"
    with holding(per_matrix, when_waiting), holding(folder / f"{MARK}.lock", refuse):
        yield


def finished(folder: Path, key: str) -> Manifest | None:
    """Return the folder's manifest, if it has this key and its wheel is intact."""
    manifest = Manifest.read(folder / MANIFEST)
    if manifest is None or manifest.key != key or manifest.wheel is None:
        return None
    wheel = folder / manifest.wheel.file
    if not wheel.is_file() or (status := wheel.stat()).st_size != manifest.wheel.size:
        return None
    untouched = status.st_mtime_ns <= (folder / MANIFEST).stat().st_mtime_ns
    if status.st_size > _ALWAYS_HASHED and untouched:
        return manifest
    return manifest if file_sha256(wheel) == manifest.wheel.sha256 else None


def as_artifact(wheel: Path) -> Artifact:
    """Describe a published wheel from its manifest, which spares hashing it again."""
    known = Manifest.model_validate_json(wheel.with_name(MANIFEST).read_bytes()).wheel
    assert known
    name, version = wheel.name.split("-")[:2]
    return Artifact(kind="local", name=name, version=version, **known.model_dump())


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as copy:
        shutil.copyfileobj(original, copy, 1 << 20)


def write_manifest(folder: Path, manifest: Manifest, name: str = MANIFEST) -> None:
    write_text(folder / name, manifest.model_dump_json(indent=2) + "\n")


def publish(wheel: Path, manifest: Manifest, folder: Path) -> None:
    """Copy a wheel into the folder, then remove older wheels, and write the manifest last."""
    _copy(wheel, folder / wheel.name)
    for other in folder.glob("*.whl"):
        if other.name != wheel.name:
            other.unlink(missing_ok=True)
    write_manifest(folder, manifest)
    shutil.rmtree(folder / _LAST_GOOD, ignore_errors=True)


def copy_build(source: Path, manifest: Manifest, target: Path) -> None:
    """Copy a finished build, with its log and other files, and mark `source` as used now."""
    assert manifest.wheel
    for name in _BESIDE_WHEEL:
        with suppress(FileNotFoundError):
            _copy(source / name, target / name)
    publish(source / manifest.wheel.file, manifest, target)
    os.utime(source)


def restore_missing(folder: Path, key: str) -> None:
    """Put back the files that belong beside a wheel."""
    originals = [kept_folder(key) / name for name in _BESIDE_WHEEL] + [SMOKE]
    for original in originals:
        if not (folder / original.name).exists():
            with suppress(FileNotFoundError):
                _copy(original, folder / original.name)


def retire(folder: Path) -> None:
    """Withdraw an earlier result. Its wheel is kept under a name that no upload glob matches."""
    if wheels := list(folder.glob("*.whl")):
        shutil.rmtree(folder / _LAST_GOOD, ignore_errors=True)
        (folder / _LAST_GOOD).mkdir()
        for path in (folder / MANIFEST, *wheels, *(folder / name for name in _BESIDE_WHEEL)):
            with suppress(FileNotFoundError):
                path.rename(folder / _LAST_GOOD / f"{path.name}.saved")
    (folder / MANIFEST).unlink(missing_ok=True)


def reinstate(folder: Path, key: str) -> None:
    """Undo `retire`, if the retired wheel has this key."""
    saved = folder / _LAST_GOOD
    manifest = Manifest.read(saved / f"{MANIFEST}.saved")
    if manifest and manifest.wheel and manifest.key == key:
        for name in (*_BESIDE_WHEEL, Path(manifest.wheel.file).name, MANIFEST):
            with suppress(FileNotFoundError):
                (saved / f"{name}.saved").replace(folder / name)
        shutil.rmtree(saved, ignore_errors=True)
