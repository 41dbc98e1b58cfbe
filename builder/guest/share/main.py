"""Compiles share I of N, and makes no wheel: `run.py share.main I N COMMAND...`.

As in a rehearsal, the package's own build command runs until its compiler calls are known.
"""

import os
import shlex
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.guest import flags, recording
from builder.guest.batch import planning
from builder.guest.build import meters
from builder.guest.build.main import BUILD_LOG, PREFETCH_LOG, set_up
from builder.guest.build.prefetch import Recorded, compile_ahead, planned_calls, waiting
from builder.guest.machine_faults import is_machine_fault
from builder.guest.places import STATE, fail, say, settings
from builder.guest.rehearse import cmake_steps
from builder.guest.rehearse.configuring import BuildTool
from builder.guest.rehearse.sampling import Call
from builder.guest.rehearse.trial_pass import configure, undoing_dry_pass
from builder.guest.share.dividing import divide, weight


@dataclass(frozen=True)
class Share:
    index: int
    """From 1."""
    count: int

    def of(self, sources: Mapping[str, Sequence[Path]]) -> list[str]:
        """Return this share's calls, the longest first, given the files that each compiles."""
        weights = {name: weight(files) for name, files in sources.items() if files}
        shares = divide(weights, self.count)
        sizes = ", ".join(str(len(each)) for each in shares)
        say(f"share {self.index} of {self.count}; the shares have {sizes} compiler calls")
        return shares[self.index - 1] if self.index <= len(shares) else []


def _of_setuptools(share: Share, entry: Mapping[str, Any]) -> None:
    """Compile the share of the calls that the dry pass recorded."""
    recorded, batches = planned_calls(entry)
    # An id can hold a temporary folder's name, which would order the calls anew on each machine.
    in_order = sorted(recorded, key=lambda path: (recorded[path]["sources"], path.stem))
    named = {f"{number:06}": path for number, path in enumerate(in_order)}

    def files(call: Recorded) -> list[Path]:
        return [Path(call["folder"], source) for source in call["sources"]]

    own = share.of({name: files(recorded[path]) for name, path in named.items()})
    chosen = {named[name]: recorded[named[name]] for name in own}
    # Whether a failed file is fatal is for the package to decide, in the last job.
    compile_ahead(chosen, batches, entry, PREFETCH_LOG, keep_going=True)
    for failure in sorted(recording.CALLS.glob("*.failed")):
        sys.stdout.buffer.write(failure.read_bytes())
        # The host then continues with fewer jobs, or reports the full disk.
        if is_machine_fault(1, failure.read_text(errors="replace")):
            sys.exit(1)
        say("that file is left to the last job")


def _sources(call: Call, tool: BuildTool, entry: Mapping[str, Any]) -> list[Path]:
    """Return the files that the shim will compile for a cmake project's call."""
    output = os.path.normpath(call.folder / call.output)
    database = tool.folder / planning.DATABASE
    target = planning.shared_library(call.command, str(call.folder))
    can_batch = entry["batch"] and (call.language != "CUDA" or entry["nvcc_lists_headers"])
    if not (can_batch and target and flags.value(call.command, "-MF") and database.exists()):
        return [call.source]
    batch = planning.for_cmake(database, target).get(output, [str(call.source)])
    return [call.folder / source for source in batch]


def _of_cmake(share: Share, tool: BuildTool, entry: Mapping[str, Any]) -> int:
    """Run all code generators, since batches depend on their files, and then the share's calls."""
    calls = {str(call.folder / call.output): call for call in cmake_steps.compiler_calls(tool)}
    if calls and (code := cmake_steps.generate_for(tool, list(calls.values()))):
        return code
    own = share.of({name: _sources(call, tool, entry) for name, call in calls.items()})
    finished, printing = [], threading.Lock()

    def run(name: str) -> int:
        call = calls[name]
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        result = subprocess.run(
            call.command,
            cwd=call.folder,
            env=call.real_environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        # The build tool has no record of this object, and make would trust it.
        Path(name).unlink(missing_ok=True)
        with printing:
            finished.append(name)
            print(f"[{len(finished)}/{len(own)}] {call.source}", flush=True)
            if result.returncode:
                print(f"FAILED: {call.output}\n{shlex.join(call.command)}", flush=True)
                sys.stdout.buffer.write(result.stdout)
        return result.returncode

    with ThreadPoolExecutor(int(os.environ["MAX_JOBS"])) as pool:
        return int(any(list(pool.map(run, own))))


def main(share: Share, command: Sequence[str]) -> int:
    entry = settings()
    set_up(entry)
    meters.watch_memory()
    with undoing_dry_pass(entry):
        tool = configure(command, entry, despite_placeholders=True)
        if waiting():
            _of_setuptools(share, entry)
        elif not tool:
            say("this build system cannot be divided, so it has compiled everything")
        code = _of_cmake(share, tool, entry) if tool else 0
    meters.write_usage(STATE / "share/usage.json", BUILD_LOG, PREFETCH_LOG)
    if failures := meters.remote_failures(BUILD_LOG, PREFETCH_LOG):
        fail("network", f"The shared cache failed {failures} times. Check its login and room.")
    return code


if __name__ == "__main__":
    sys.exit(main(Share(int(sys.argv[1]), int(sys.argv[2])), sys.argv[3:]))
