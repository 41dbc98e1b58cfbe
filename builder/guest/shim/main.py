"""The shim for gcc, g++ and nvcc: `run.py shim.main COMPILER ARGUMENT...`."""

import os
import shlex
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from builder.guest import flags, recording
from builder.guest.batch import calls
from builder.guest.places import (
    COMPILERS,
    CUDA,
    EDITED,
    NVCC_RAN,
    OLD_RUNTIME,
    SCRATCH,
    TREE,
    settings,
)
from builder.guest.shim.caching import compile_cached


def for_nvcc(arguments: list[str], entry: Mapping[str, Any]) -> list[str]:
    """Return nvcc's arguments with the entry's archs, if they are forced, and its host compiler."""
    # nvcc reads these itself, where neither the cache nor the arch list would see them.
    before, after = (os.environ.pop(f"NVCC_{end}_FLAGS", "") for end in ("PREPEND", "APPEND"))
    arguments = [*shlex.split(before), *arguments, *shlex.split(after)]
    arguments = flags.take(flags.plain_nvcc(arguments), {"-ccbin", "--compiler-bindir"})[0]
    if entry["force_arch"] and entry["arch"]:
        arguments, foreign = flags.force_archs(arguments, entry["arch"])
        if foreign and "CMakeFiles/CMake" not in os.getcwd() and "CompilerId" not in os.getcwd():
            SCRATCH.mkdir(exist_ok=True)
            with open(SCRATCH / "replaced-archs", "a") as notes:
                notes.write(" ".join(foreign) + "\n")
    return [*arguments, "-ccbin", str(COMPILERS / "bin/g++")]


def for_portable_link(arguments: list[str]) -> list[str]:
    """Link against an old libstdc++, and take what it lacks from the compiler's static one."""
    if "-shared" not in arguments or not OLD_RUNTIME.exists():
        return arguments
    return [f"-L{OLD_RUNTIME}/link", *arguments, "-Wl,--exclude-libs,libstdc++.a"]


def make_object(compiler: str, arguments: list[str], entry: Mapping[str, Any]) -> int:
    """Compile one source file, alone or as part of its batch, and return the exit code."""
    can_batch = entry["batch"] and (compiler != "nvcc" or entry["nvcc_lists_headers"])
    batch = calls.sources_of(compiler, arguments) if can_batch else None
    is_cmake_probe = "CMakeFiles" in Path.cwd().parts
    if batch == []:
        code = calls.write_empty_object(arguments)
    else:
        code = compile_cached(
            compiler,
            calls.for_batch(arguments, batch) if batch else arguments,
            entry,
            folder=os.getcwd(),
            environment=os.environ,
            quick=recording.was_compiled_ahead(compiler, arguments) or is_cmake_probe,
        ).returncode
    if code == 0 and entry["batch"]:
        calls.depend_on_plan(arguments)
    return code


def main(compiler: str, arguments: list[str]) -> int:
    entry = settings()
    if "__cmake_determine_cuda" in arguments:
        # cmake asks where the toolkit is. torch refuses an answer that differs from CUDA_HOME.
        print(f"#$ TOP={CUDA}", file=sys.stderr, flush=True)
    arguments = flags.for_any_python(arguments)
    if compiler == "nvcc":
        if any(not arg.startswith("-") for arg in arguments):
            SCRATCH.mkdir(exist_ok=True)
            NVCC_RAN.touch()
        arguments = for_nvcc(arguments, entry)
    if (code := recording.record_call(compiler, arguments)) is not None:
        return code
    if source := flags.source(arguments):
        start = time.monotonic()
        code = make_object(compiler, arguments, entry)
        if code == 0 and Path(os.path.abspath(source)) == TREE / os.environ.get(EDITED, ""):
            seconds = time.monotonic() - start
            print(f"torchbuild: {compiler} {source} ({seconds:.1f} s)", file=sys.stderr)
        return code
    real = str(COMPILERS / "bin" / compiler)
    if compiler == "nvcc":
        command = [str(COMPILERS / "repeatable-nvcc"), real, *arguments]
    else:
        command = [real, *for_portable_link(arguments)]
    return os.execv(command[0], command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
