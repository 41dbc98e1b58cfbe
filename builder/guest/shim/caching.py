"""Runs one compiler call through ccache."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from builder.guest import flags
from builder.guest.batch import calls
from builder.guest.machine_faults import is_machine_fault
from builder.guest.places import COMPILERS, RUN, SCRATCH, TOOLS
from builder.guest.shim import any_python, header_lookups, memory_tuning
from builder.guest.slots import job_slot, object_lock, short_hash


def _cannot_list_headers(arguments: Sequence[str]) -> bool:
    """Return whether the call makes no object, or has another tool write its dependency file."""
    only_prints = {"-M", "-MM", "-E", "-###", "--dryrun", "-dryrun"} & flags.own_options(arguments)
    return bool(only_prints) or any(arg.startswith("-Wp,-M") for arg in arguments)


def _with_dependency_file(arguments: Sequence[str], scratch: Path) -> list[str]:
    """Make the call write a dependency file, named by `-MF`, that lists system headers too."""
    split = (["-MF", arg[3:]] if re.match("-MF.", arg) else [arg] for arg in arguments)
    arguments = [part for parts in split for part in parts]
    if not {"-MD", "-MMD"} & flags.own_options(arguments):
        return [*arguments, "-MD", "-MF", f"{scratch}.o.d"]
    arguments = ["-MD" if arg == "-MMD" else arg for arg in arguments]
    if flags.value(arguments, "-MF"):
        return arguments
    output = flags.value(arguments, "-o") or Path(flags.source(arguments) or "").name
    return [*arguments, "-MF", str(Path(output).with_suffix(".d"))]


def _is_stale(arguments: Sequence[str], variables: Mapping[str, str], folder: str) -> bool:
    """Return whether the object was compiled when a different set of headers could be found."""
    file = Path(folder, flags.value(arguments, "-MF") or "")
    if not file.is_file():
        # Assembly has no dependency file.
        return False
    rules, recorded = header_lookups.take_record(file)
    return recorded != header_lookups.lookups_digest(rules, arguments, variables, folder)


def call_identity(
    toolchain: str, compiler: str, folder: str, arguments: Sequence[str]
) -> tuple[object, ...]:
    """Return what is equal for calls that share a ccache manifest, and so must not overlap.

    Output paths are left out: they name the Python, and ccache ignores them. Of two compiles at
    once, the later would write the manifest without the other's object.
    """
    return toolchain, compiler, folder, flags.take(arguments, {"-o", "-MF", "-MT", "-MQ"})[0]


def compile_cached(
    compiler: str,
    arguments: Sequence[str],
    settings: Mapping[str, Any],
    *,
    folder: str,
    environment: Mapping[str, str],
    cache_only: bool = False,
    quick: bool = False,
) -> subprocess.CompletedProcess[bytes]:
    """Compile through ccache, for any Python if the entry and the file allow that.

    With `cache_only`, the object goes only into the cache, and the compiler's output is returned
    instead of printed. A `quick` call, such as a known hit, does not wait for a job slot.
    """
    name = short_hash(compiler, folder, arguments)
    scratch, uses_python = SCRATCH / f"{os.getpid()}-{name}", SCRATCH / f"{name}.uses-python"
    SCRATCH.mkdir(exist_ok=True)
    arguments = flags.writing_to(arguments, f"{scratch}.o") if cache_only else arguments
    run = partial(_through_ccache, compiler, settings, folder, environment, scratch, quick=quick)
    output = flags.value(arguments, "-o")
    is_batch = calls.is_listing(flags.source(arguments) or "")
    worth_a_try = settings["any_python"] and not is_batch and not uses_python.exists()
    try:
        if worth_a_try and output and (shared := any_python.without_python(arguments, folder)):
            result = run(shared, capture=True)
            if is_machine_fault(result.returncode, result.stdout.decode(errors="replace")) or (
                result.returncode == 0 and any_python.is_free_of_python(Path(folder, output))
            ):
                sys.stderr.buffer.write(b"" if cache_only else result.stdout)
                return result
            if Path(folder, output).is_file():
                Path(folder, output).unlink()
            uses_python.touch()
        return run(arguments, capture=cache_only)
    finally:
        for suffix in (".o", ".o.d"):
            Path(f"{scratch}{suffix}").unlink(missing_ok=True)


def _through_ccache(
    compiler: str,
    settings: Mapping[str, Any],
    folder: str,
    environment: Mapping[str, str],
    scratch: Path,
    arguments: Sequence[str],
    *,
    capture: bool,
    quick: bool,
) -> subprocess.CompletedProcess[bytes]:
    """Run ccache, and compile again if the hit is stale (see `header_lookups`)."""
    identity = call_identity(settings["toolchain"], compiler, folder, arguments)
    source = flags.source(arguments) or ""
    variables = {**environment, "CCACHE_COMPILERCHECK": f"string:{settings['toolchain']}"}
    launchers = [str(COMPILERS / "repeatable-nvcc")] if compiler == "nvcc" else []
    if calls.is_listing(source):
        launchers = [f"{RUN} batch.compiler"]
    lists_headers = compiler != "nvcc" or settings["nvcc_lists_headers"]
    lists_headers = lists_headers and not _cannot_list_headers(arguments)
    if lists_headers:
        arguments = _with_dependency_file(arguments, scratch)
        # `nvcc -E` shows the code of one arch and none of the host's, and a batch's shows nothing.
        if launchers:
            variables["CCACHE_DEPEND"] = "1"
        launchers.insert(0, f"{RUN} shim.header_lookups")
    else:
        # Only the preprocessor can then tell which headers are found.
        variables["CCACHE_NODIRECT"] = "1"
        variables["CCACHE_EXTRAFILES"] = source
    variables["CCACHE_PREFIX"] = " ".join(launchers)
    arguments, variables = memory_tuning.tuned(
        arguments, variables, nvcc=compiler == "nvcc", collect_late=settings["builds_torch"]
    )

    def ccache(**more: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            [TOOLS / "ccache", COMPILERS / "bin" / compiler, *arguments],
            cwd=folder,
            env={**variables, **more},
            stdout=subprocess.PIPE if capture else None,
            stderr=subprocess.STDOUT if capture else None,
            close_fds=capture,
        )

    with object_lock(identity), nullcontext() if quick else job_slot():
        result = ccache()
        if result.returncode == 0 and lists_headers and _is_stale(arguments, variables, folder):
            # If this compile fails, make must not take the stale object for up to date.
            if (output := Path(folder, flags.value(arguments, "-o") or "")).is_file():
                output.unlink()
            result = ccache(CCACHE_RECACHE="1")
            if result.returncode == 0:
                header_lookups.take_record(Path(folder, flags.value(arguments, "-MF") or ""))
        return result
