"""Caches the configure step of scikit-build-core: `run.py build.configure_cache ARGUMENT...`.

The build folder is stored as cmake left it, before any object was made. It is used again if the
command, the tree's file names and every file that cmake opened are the same. cmake never configures
a used folder, which could give another result than an empty one.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from builder.guest import recording
from builder.guest.build import last_build
from builder.guest.build.call_backend import build_system
from builder.guest.build.opened_files import Watch
from builder.guest.machine_faults import is_machine_fault
from builder.guest.places import (
    EDITED,
    OUT,
    RAW,
    RUN,
    SCRATCH,
    SITE,
    STATE,
    TREE,
    project_folder,
    say,
)
from builder.guest.slots import short_hash

CMAKE = SITE / "cmake/data/bin/cmake"
_VARIABLE = "CMAKE_EXECUTABLE"
_LAUNCHER = """#!/bin/sh
unset {variable}
case "$1" in -S*) exec {run} build.configure_cache "$@" ;; esac
exec {cmake} "$@"
"""
_RECORD = "torchbuild-configure.json"
_WHEEL_FOLDER = re.compile(rb"/tmp/tmp\w{8}(?=/wheel\b)")
"""Where scikit-build-core assembles the wheel. It is new in every build, and cmake is told it."""
_ASKS_FOR_SIZE = re.compile(rb"(?i)\bfile\s*\(\s*SIZE\b")
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_PROBE_LOGS = ("CMakeFiles/CMakeConfigureLog.yaml", "CMakeFiles/CMakeError.log")
_WRITABLE = ("/", "/tmp", "/build")
_LARGEST = 200 << 20


def switch_on(entry: Mapping[str, Any]) -> None:
    """Have scikit-build-core call this module, if only the tree can differ between builds."""
    backend = build_system(project_folder(entry)).get("build-backend")
    changed_container = last_build.recipe()["entry"].get("before_build")
    if changed_container or {_VARIABLE, "TORCHBUILD_IN_SHELL"} & os.environ.keys():
        return
    if backend == "scikit_build_core.build" and CMAKE.exists() and shutil.which("find"):
        launcher = SCRATCH / "cmake"
        launcher.write_text(_LAUNCHER.format(variable=_VARIABLE, run=RUN, cmake=CMAKE))
        launcher.chmod(0o755)
        os.environ[_VARIABLE] = str(launcher)


def _archive(arguments: Sequence[str]) -> Path:
    """Return where the result of this command in this entry's environment is stored."""
    ignored = re.compile(f"CCACHE_.*|{EDITED}|{recording.VARIABLE}")
    variables = sorted(pair for pair in os.environ.items() if not ignored.fullmatch(pair[0]))
    call = _WHEEL_FOLDER.sub(b"", ascii((os.getcwd(), arguments, variables)).encode())
    # A project may ask about the processor or the GPU, and a cluster's nodes share one cache.
    name = short_hash(last_build.identity(), call, _BOOT_ID.read_text())
    return Path(os.environ["CCACHE_DIR"], "configured", f"{name}.tar")


def _below(top: Path, without: Path | None = None) -> list[Path]:
    """List all that is below a folder, apart from the content of the folder `without`."""
    found = []
    for parent, folders, files in os.walk(top):
        found += [Path(parent, name) for name in (*folders, *files)]
        folders[:] = [name for name in folders if Path(parent, name) != without]
    return sorted(found)


def _files(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def _names(paths: Iterable[Path]) -> str:
    """Hash the names, modes and link targets."""
    return short_hash(
        [(str(p), p.lstat().st_mode, p.is_symlink() and os.readlink(p)) for p in paths]
    )


def _contents(files: Iterable[Path]) -> dict[str, str]:
    return {
        str(file): hashlib.sha256(_WHEEL_FOLDER.sub(b"", file.read_bytes())).hexdigest()
        for file in files
    }


def _written_elsewhere(since: Path, folder: Path) -> str:
    """Name a file outside the build folder that is newer than `since`, if there may be one."""
    own = [word for path in (folder, SCRATCH, STATE) for word in ("-path", str(path), "-o")]
    skipped = ["(", *own, "-name", "__pycache__", ")", "-prune"]
    changed = ["-cnewer", str(since), "!", "-type", "d", "-print", "-quit"]
    command = ["find", *_WRITABLE, "-xdev", *skipped, "-o", *changed]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return (result.stdout or result.stderr).partition("\n")[0]


class Step:
    """One call of cmake that configures the new build folder `folder`."""

    def __init__(self, command: Sequence[str], folder: Path, archive: Path) -> None:
        self.command, self.folder, self.archive = command, folder, archive
        given = _files(_below(folder))
        found = _WHEEL_FOLDER.search(b"\n".join(file.read_bytes() for file in given))
        self.wheel_folder = found[0].decode() if found else ""
        self.tree = _below(TREE, without=folder)
        self.wheel_files = _below(Path(self.wheel_folder)) if found else []
        # An interrupted build may have left something beside the tree.
        beside = {path.name for path in TREE.parent.iterdir()} - {RAW.name, OUT.name}
        self.inputs = short_hash(_names(self.tree), _contents(given), sorted(beside))

    def restore(self) -> bool:
        """Fill the build folder from the cache, and return whether a stored one fitted."""
        with ExitStack() as opened:
            try:
                stored = opened.enter_context(tarfile.open(self.archive))
                members, record = stored.getmembers(), json.loads(stored.pax_headers[_RECORD])
            except (OSError, tarfile.TarError):
                return False
            fresh = time.time() - record["time"] < last_build.TRUSTED_SECONDS
            if not fresh or record["inputs"] != self.inputs:
                return False
            if record["opened"] != _contents(map(Path, record["opened"])):
                return False
            stored.extractall(self.folder, members, filter="fully_trusted")
        self._bring_up_to_date(record["wheel_folder"].encode())
        say("cmake's result comes from the cache, since no file that it read has changed")
        print(record["output"], end="", flush=True)
        return True

    def _bring_up_to_date(self, old_wheel_folder: bytes) -> None:
        """Name this build's wheel folder, and make the files new, or ninja would run cmake."""
        times = {file: file.stat().st_mtime_ns for file in _files(_below(self.folder))}
        later = time.time_ns() - max(times.values())
        for file, written in times.items():
            if old_wheel_folder in (content := file.read_bytes()):
                file.write_bytes(content.replace(old_wheel_folder, self.wheel_folder.encode()))
            os.utime(file, ns=(written + later, written + later))

    def run(self) -> int:
        """Run cmake, store its result if that is all it made, and return its exit code."""
        started = SCRATCH / "configure-started"
        started.touch()
        folders = [path for path in self.tree if path.is_dir() and not path.is_symlink()]
        watch = Watch(path for path in (TREE, *folders) if path != self.folder)
        output = bytearray()
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(self.command, **pipes) as cmake:
            for line in cmake.stdout or ():
                output += line
                sys.stdout.buffer.write(line)
                sys.stdout.flush()
        opened, text = _files(watch.finish()), output.decode(errors="replace")
        if cmake.returncode == 0:
            if reason := self._why_not_stored(opened, started, text):
                say(f"cmake's result is not cached, since {reason}")
            else:
                # A full disk, or a cache that is being cleaned, costs only the next build's time.
                with suppress(OSError):
                    self._store(opened, text)
        return cmake.returncode

    def _why_not_stored(self, opened: list[Path], started: Path, output: str) -> str:
        logs = _files(self.folder / name for name in _PROBE_LOGS)
        told = "\n".join([output, *(log.read_text(errors="replace") for log in logs)])
        # cmake takes a probe that was killed for a missing feature. It indents what probes print.
        if is_machine_fault(1, re.sub(r"(?m)^ +", "", told)):
            return "a probe ran out of memory or disk"
        now = {*_below(TREE, without=self.folder), *_below(Path(self.wheel_folder))}
        changed = now.symmetric_difference([*self.tree, *self.wheel_files])
        if written := min(changed, default="") or _written_elsewhere(started, self.folder):
            return f"it changed {written}"
        if not any(file.name == "CMakeLists.txt" for file in opened):
            return "the kernel did not tell which files it read"
        if any(_ASKS_FOR_SIZE.search(file.read_bytes()) for file in opened):
            return "it asks for the size of a file"
        if sum(file.stat().st_size for file in _files(_below(self.folder))) > _LARGEST:
            return f"it is larger than {_LARGEST >> 20} MB"
        return ""

    def _store(self, opened: list[Path], output: str) -> None:
        record = {
            "inputs": self.inputs,
            "opened": _contents(opened),
            "wheel_folder": self.wheel_folder,
            "output": output,
            "time": time.time(),
        }
        self.archive.parent.mkdir(exist_ok=True)
        for old in self.archive.parent.iterdir():
            if time.time() - old.stat().st_mtime > last_build.TRUSTED_SECONDS:
                old.unlink()
        with tempfile.NamedTemporaryFile(dir=self.archive.parent, delete=False) as file:
            with tarfile.open(
                fileobj=file, mode="w", pax_headers={_RECORD: json.dumps(record)}
            ) as tar:
                tar.add(self.folder, ".")
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, self.archive)


def main(arguments: Sequence[str]) -> int:
    command = [str(CMAKE), *arguments]
    folder = Path(next((each[2:] for each in arguments if each.startswith("-B")), ".")).resolve()
    apart = TREE in folder.parents and not Path.cwd().is_relative_to(folder)
    if apart and not (folder / "CMakeCache.txt").exists():
        step = Step(command, folder, _archive(arguments))
        if step.wheel_folder:
            return 0 if step.restore() else step.run()
    return os.execv(CMAKE, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
