"""The files that each layer of the Dockerfile copies in."""

import re
import tarfile
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import BinaryIO, cast

import zstandard
from debian.arfile import ArFile

from builder.errors import InputError
from builder.fetch.store import Store
from builder.model.installed import GUEST, files_under, shipped
from builder.model.lock import Artifact
from builder.runtime.values import Files

_MERGED = ("bin", "sbin", "lib", "lib64")
_IN_MERGED = re.compile(rf"^\./(?=({'|'.join(_MERGED)})(/|$))")


@cache
def scripts_of(layer: str) -> Mapping[str, bytes]:
    """Return torchbuild's own files in the layer, by their names in the build context."""
    if layer == "scripts":
        return {f"guest/{name}": path.read_bytes() for name, path in files_under(GUEST).items()}
    name = {"root": "bootstrap.sh", "tools": "install-conda.sh"}.get(layer)
    return {name: (shipped("templates") / "image" / name).read_bytes()} if name else {}


def _write_root(packages: Sequence[Path], target: Path) -> None:
    """Merge Debian packages into one tar archive of a root file system.

    Nothing is unpacked on the host, so this needs neither root nor dpkg.
    """
    with tarfile.open(target, "w") as root:
        for name in _MERGED:
            link = tarfile.TarInfo(f"./{name}")
            link.type, link.linkname = tarfile.SYMTYPE, f"usr/{name}"
            root.addfile(link)
        for package in packages:
            with package.open("rb") as file:
                data = next(m for m in ArFile(fileobj=file) if m.name.startswith("data.tar"))
                with tarfile.open(fileobj=cast(BinaryIO, data), mode="r|*") as content:
                    for member in content:
                        # From trixie on, base-files has the links that were written above.
                        if member.issym() and member.name.removeprefix("./") in _MERGED:
                            continue
                        body = content.extractfile(member) if member.isreg() else None
                        member.name = _IN_MERGED.sub("./usr/", member.name)
                        if member.islnk():
                            member.linkname = _IN_MERGED.sub("./usr/", member.linkname)
                        if not member.name.startswith(("./usr/share/doc/", "./usr/share/locale/")):
                            root.addfile(member, body)
            root.add(package, f"./packages/{package.name}")


def _program(archive: tarfile.TarFile, name: str) -> bytes:
    for member in archive:
        if member.name == name and (content := archive.extractfile(member)):
            return content.read()
    raise InputError(f"The locked micromamba package has no {name}.", "Lock the entry again.")


def _micromamba(package: Path) -> bytes:
    """Extract the micromamba program from its conda package, in either format."""
    if package.suffix != ".conda":
        with tarfile.open(package, "r|*") as archive:
            return _program(archive, "bin/micromamba")
    with zipfile.ZipFile(package) as outer:
        inner = next(name for name in outer.namelist() if name.startswith("pkg-"))
        with (
            zstandard.open(cast(BinaryIO, outer.open(inner))) as stream,
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            return _program(archive, "bin/micromamba")


def build_context(layer: str, packages: Sequence[Artifact], store: Store, scratch: Path) -> Files:
    """Return the files that the layer's instructions copy in, downloading any that are missing."""
    files: dict[str, Path | bytes] = dict(scripts_of(layer))
    paths = store.fetch_all(packages)
    if layer == "installer":
        return {"cuda.run": paths[0]}
    if layer == "root":
        if paths:
            _write_root(paths, scratch / "root.tar")
            files["root.tar"] = scratch / "root.tar"
        return files
    if layer == "tools":
        installer = next(each for each in packages if each.name == "micromamba")
        files["micromamba"] = scratch / "micromamba"
        (scratch / "micromamba").write_bytes(_micromamba(store.path(installer)))
        (scratch / "micromamba").chmod(0o755)
        paths = tuple(path for path in paths if path != store.path(installer))
    if packages and packages[0].kind == "conda":
        lines = ["@EXPLICIT", *(f"file:///packages/{path.name}" for path in paths), ""]
        files[f"{layer}/explicit.txt"] = "\n".join(lines).encode()
    return files | {f"{layer}/{path.name}": path for path in paths}
