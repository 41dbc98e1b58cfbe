"""Chooses conda-forge packages for Linux on x86-64."""

import json
import logging
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import zstandard

from builder.errors import NetworkError
from builder.fetch.context import Context
from builder.fetch.download import download_unverified
from builder.fetch.faults import MissingFileError
from builder.fetch.mirrors import Address, Mirror
from builder.fetch.programs import run_program
from builder.fetch.settings import conda
from builder.fetch.store import is_fresh
from builder.model.credentials import scrub
from builder.model.files import file_sha256, write_text
from builder.model.lock import Artifact
from builder.model.value import digest
from builder.solve.served import UnavailablePackageError, choose_served

_log = logging.getLogger(__name__)

SUBDIRS = ("linux-64", "noarch")
LONGEST_EXPLANATION = 12
_SOLVER = Path(__file__).with_name("solver.py")
_ANSWERS = "answers"
"""The folder, beside the package lists, of what was solved with them."""


def _download_index(context: Context, mirror: Mirror, subdir: str, into: Path) -> None:
    """Download a subdir's repodata.json, in its compressed form if the mirror has that."""

    def get(name: str, file: Path) -> None:
        address = Address(mirror, mirror.at(subdir, name), f"conda-forge's {subdir} index")
        download_unverified(address, file, context.notify)

    with context.store.scratch() as folder:
        plain, packed = folder / "plain", folder / "packed"
        try:
            get("repodata.json.zst", packed)
            with zstandard.open(packed) as source, plain.open("wb") as target:
                shutil.copyfileobj(source, target)
        except (MissingFileError, zstandard.ZstdError):
            get("repodata.json", plain)
        into.parent.mkdir(parents=True, exist_ok=True)
        plain.replace(into)
    shutil.rmtree(into.with_name(_ANSWERS), ignore_errors=True)


def fetch_indexes(context: Context) -> tuple[Mirror, dict[str, Path]]:
    """Return the first mirror that has the package lists, and their stored paths by subdir."""
    errors = []
    for mirror in conda.mirrors():
        name = f"conda-{digest(mirror.url)[:12]}"
        folder = context.store.root / "indexes" / name
        files = {subdir: folder / f"{subdir}.json" for subdir in SUBDIRS}
        try:
            with context.store.locked(name):
                for subdir, file in files.items():
                    if is_fresh(file):
                        _log.debug("Reused the %s package list of %s", subdir, mirror.label)
                    else:
                        _download_index(context, mirror, subdir, file)
        except NetworkError as error:
            errors.append(error)
        else:
            return mirror, files
    raise NetworkError(
        errors[0].message,
        errors[0].fix or "The channel's address is the one that holds linux-64/ and noarch/.",
    )


def _ask_solver(mirror: Mirror, indexes: dict[str, Path], request: dict[str, Any]) -> Any:
    """Run solver.py and return its answer. If it crashes, delete the package lists."""
    _log.debug("Running the conda solver for %s", ", ".join(request["specs"]))
    stdin = json.dumps(request | {"indexes": indexes}, default=str)
    result = run_program([sys.executable, "-P", _SOLVER], stdin=stdin)
    if result.returncode == 0:
        return json.loads(result.stdout)
    for file in indexes.values():
        file.unlink(missing_ok=True)
    reason = "".join(result.stderr.strip().splitlines()[-1:]) or f"exit code {result.returncode}"
    reason = scrub(reason, mirror.addresses)[:300]
    raise NetworkError(
        f"The package list from {mirror.label} cannot be used: {reason}",
        "Run the command again to fetch a new copy, or check the channel's address.",
    )


def _answer(mirror: Mirror, indexes: dict[str, Path], request: dict[str, Any]) -> Any:
    """Return the solver's answer, which is kept for this solver and these package lists."""
    lists = [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(Path.stat, indexes.values())]
    key = digest([request, lists, version("py-rattler"), file_sha256(_SOLVER)])
    kept = indexes[SUBDIRS[0]].with_name(_ANSWERS) / f"{key}.json"
    with suppress(FileNotFoundError, ValueError):
        return json.loads(kept.read_bytes())
    answer = _ask_solver(mirror, indexes, request)
    # Another run may remove the folder meanwhile, with new lists.
    with suppress(FileNotFoundError):
        write_text(kept, json.dumps(answer))
    return answer


def solve(context: Context, specs: Iterable[str], glibc: str) -> tuple[Artifact, ...]:
    """Return the packages that meet `specs` on a system with that glibc, dependencies first."""
    wanted = list(specs)
    if not wanted:
        return ()
    mirror, indexes = fetch_indexes(context)

    def artifact(package: dict[str, Any]) -> Artifact:
        if not package["sha256"]:
            url = mirror.at(package["location"], package["file"])
            address, name = Address(mirror, url, package["file"]), package["name"]
            stored = context.store.add_download(address, kind="conda", name=name)
            package["sha256"] = stored.sha256
        return Artifact(kind="conda", **package)

    def attempt(gone: list[str]) -> tuple[Artifact, ...]:
        request = {"specs": wanted, "glibc": glibc, "gone": gone}
        answer = _answer(mirror, indexes, request)
        if "error" in answer:
            lines = [line[:200] for line in scrub(answer["error"]).splitlines()]
            heading = f"conda-forge cannot supply {', '.join(wanted)} for glibc {glibc}:"
            raise UnavailablePackageError(
                "\n    ".join([heading, *lines[:LONGEST_EXPLANATION]]),
                "Choose versions that it has, or name a `base` image that holds them.",
            )
        return tuple(map(artifact, answer["packages"]))

    return choose_served(context, "conda", attempt)
