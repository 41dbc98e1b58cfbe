"""Lists, hashes and copies a source folder. Only names and contents count."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from builder.errors import InputError
from builder.inputs.hashes import remembered_hashes
from builder.inputs.leftovers import is_generated, is_leftover
from builder.model.home import cache_dir
from builder.model.value import digest


@dataclass
class Listing:
    """Paths are relative, with `/`."""

    files: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    """Each link that stays inside, with a relative target."""
    outside: list[str] = field(default_factory=list)
    """The links that lead out of the folder."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a source that cannot be read as bad input."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(
            f"The source {error.filename or path} cannot be read: {error.strerror}.",
            "Correct the path, which is relative to the matrix file, or its permissions.",
        ) from None


def list_folder(folder: Path) -> Listing:
    root = os.path.realpath(folder)
    cache = os.path.realpath(cache_dir())
    listing = Listing()
    pending = [""]
    while pending:
        current = pending.pop()
        with reading(folder), os.scandir(os.path.join(root, current)) as scan:
            items = {item.name: item for item in scan}
        if current and is_generated(current, items):
            continue
        for name, item in items.items():
            path = f"{current}/{name}" if current else name
            if is_leftover(item, items, top=not current) or item.path == cache:
                continue
            if not name.isprintable() and any("\ud800" <= letter <= "\udfff" for letter in name):
                raise InputError(f"{folder}: the name {path!r} is not UTF-8.", "Rename the file.")
            if item.is_symlink():
                target = os.path.realpath(item.path)
                if Path(target).is_relative_to(root):
                    relative = os.path.relpath(target, os.path.dirname(item.path))
                    listing.links[path] = Path(relative).as_posix()
                else:
                    listing.outside.append(path)
            elif item.is_dir():
                pending.append(path)
            elif item.is_file():
                listing.files.append(path)
    listing.files.sort()
    listing.outside.sort()
    return listing


def file_hashes(path: Path) -> dict[str, str]:
    """The SHA-256 of each source file, by relative path, in order."""
    listing = list_folder(path)
    with reading(path):
        hashes = remembered_hashes(path, listing.files)
    return dict(sorted((hashes | _link_hashes(listing)).items()))


def folder_digest(path: Path) -> str:
    return digest(file_hashes(path))


def copy_folder(folder: Path, listing: Listing, into: Path) -> str:
    """Copy what is listed, and return the digest of what was copied."""
    hashes = _link_hashes(listing)
    into.mkdir(parents=True, exist_ok=True)
    for parent in {(into / name).parent for name in (*listing.files, *listing.links)}:
        parent.mkdir(parents=True, exist_ok=True)
    for name in listing.files:
        sha256 = hashlib.sha256()
        with reading(folder):
            reader = (folder / name).open("rb")
        with reader, (into / name).open("xb") as writer:
            while chunk := reader.read(2**20):
                sha256.update(chunk)
                writer.write(chunk)
        hashes[name] = sha256.hexdigest()
    for name, target in listing.links.items():
        (into / name).symlink_to(target)
    return digest(hashes)


def _link_hashes(listing: Listing) -> dict[str, str]:
    return {
        name: hashlib.sha256(b"link\0" + os.fsencode(target)).hexdigest()
        for name, target in listing.links.items()
    }
