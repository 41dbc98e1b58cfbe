"""Groups compiler calls into batches. The result depends only on the calls and their files."""

import json
import os
import re
import shlex
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from builder.guest import flags
from builder.guest.batch import options
from builder.guest.places import STATE
from builder.guest.slots import exclusive, short_hash

FOLDER = STATE / "batches"
DATABASE = "compile_commands.json"
# A CUDA file spends most of its time on its own kernels, so a long batch would gain little.
_MAX_FILES = {"c++": 40, "cuda": 10}
_MAX_BYTES = 640_000
# A larger file is compiled alone: it takes far longer than its headers do.
LARGE_BYTES = 200_000


@dataclass(frozen=True, kw_only=True)
class Call:
    """A compiler call that may join a batch."""

    name: str
    """The key by which the shim looks the call up in the plan."""
    source: str
    folder: str
    kind: Hashable
    """Equal for calls with the same options whose objects are linked together."""
    machine: tuple[str, ...] = ()
    """The options that choose an instruction set."""


Plan = dict[str, list[str]]
"""The sources to compile, by call: all of a batch's for its first call, and none for the rest."""


def candidate(name: str, arguments: Sequence[str], folder: str, group: Hashable = None) -> Call:
    """Describe a compiler call for `plan`. Calls of different groups never share a batch."""
    kind = (group, *options.without_files(arguments))
    source = flags.source(arguments) or ""
    machine = tuple(arg for arg in arguments if arg.startswith("-m"))
    return Call(name=name, source=source, folder=folder, kind=kind, machine=machine)


def _batches(calls: Iterable[Call]) -> Iterable[list[Call]]:
    """Cut the calls into batches of limited size, leaving out missing and large files."""
    batch: list[Call] = []
    total = 0
    for call in calls:
        path = Path(call.folder, call.source)
        if not path.is_file() or (size := path.stat().st_size) > LARGE_BYTES:
            continue
        limit = _MAX_FILES["cuda" if path.suffix == ".cu" else "c++"]
        if len(batch) == limit or total + size > _MAX_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(call)
        total += size
    yield batch


def plan(calls: Iterable[Call]) -> Plan:
    """Group the calls, given in link order, into batches.

    Files are sorted by path first, because neighbours share the most headers.
    """
    kinds: dict[Hashable, list[Call]] = {}
    # The linker keeps the first copy of an inline function, so AVX code must stay in its place.
    for stretch, (_, together) in enumerate(groupby(calls, key=lambda call: call.machine)):
        for call in together:
            kind = (stretch, call.kind, call.folder, Path(call.source).suffix)
            kinds.setdefault(kind, []).append(call)
    planned: Plan = {}
    for alike in kinds.values():
        for batch in _batches(sorted(alike, key=lambda call: os.path.split(call.source))):
            if len(batch) > 1:
                first, *rest = linked = sorted(batch, key=alike.index)
                planned[first.name] = [call.source for call in linked]
                planned |= {call.name: [] for call in rest}
    return planned


def cmake_database() -> Path | None:
    """Return the compile_commands.json of the cmake build that the current folder is in, if any."""
    here = Path.cwd()
    if "CMakeFiles" in here.parts:
        return None
    for folder in (here, *here.parents):
        if (folder / "CMakeCache.txt").exists():
            return folder / DATABASE if (folder / DATABASE).exists() else None
    return None


def shared_library(arguments: Sequence[str], folder: str = "") -> str | None:
    """Return the object folder of the call's cmake target, if that is a shared library or module.

    Static libraries are not batched: the linker takes only the objects that it needs from one, and
    a batch would bring in more.
    """
    output = os.path.abspath(Path(folder, flags.value(arguments, "-o") or ""))
    if (target := re.match(r".*CMakeFiles/([^/]+)\.dir/", output)) is None:
        return None
    identifier = re.sub(r"\W", "_", target[1])
    return target[0] if f"-D{identifier}_EXPORTS" in arguments else None


def cmake_calls(database: Path, target: str) -> list[Call]:
    """Return the calls in the database that can be batched and write into the folder `target`."""
    calls = []
    for row in json.loads(database.read_bytes()):
        if Path(target).name not in row["command"]:
            continue
        arguments = shlex.split(row["command"])
        output = os.path.normpath(Path(row["directory"], flags.value(arguments, "-o") or ""))
        if output.startswith(target) and options.can_be_batched(arguments):
            calls.append(candidate(output, arguments, row["directory"]))
    return calls


def for_cmake(database: Path, target: str) -> Plan:
    """Return the plan for a cmake target.

    It is made at the target's first call, when the generated sources exist, and then kept on disk.
    """
    file = FOLDER / f"{short_hash(target, database.stat().st_mtime_ns)}.json"
    if not file.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with exclusive(f"{file}.lock"):
            if not file.exists():
                partial = file.with_suffix(".partial")
                partial.write_text(json.dumps(plan(cmake_calls(database, target))))
                partial.rename(file)
    planned: Plan = json.loads(file.read_bytes())
    return planned
