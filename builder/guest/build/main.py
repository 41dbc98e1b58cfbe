"""Runs the package's own build command: `run.py build.main COMMAND...`.

An extension's setup.py compiles its files one after another. A dry pass records the calls; they run
in parallel into the cache, and the real pass then finds every object there.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from builder.guest import recording
from builder.guest.batch import calls
from builder.guest.build import (
    configure_cache,
    configure_summary,
    gpu_question,
    last_build,
    meters,
    relay,
    snapshot,
)
from builder.guest.build.prefetch import prefetch, waiting
from builder.guest.places import (
    EDITED,
    IMITATED_GPU,
    RAW,
    SCRATCH,
    SITE,
    STATE,
    fail,
    project_folder,
    say,
    settings,
)
from builder.guest.shim import memory_tuning

BUILD_LOG, PREFETCH_LOG = SCRATCH / "build.stats", SCRATCH / "prefetch.stats"
_DRY_OUTPUT = SCRATCH / "dry-pass.log"


def list_that_torch_accepts(archs: Sequence[str], parser: str) -> str:
    """Return a TORCH_CUDA_ARCH_LIST with each arch that torch rejects replaced by the nearest.

    `parser` is the text of torch's cpp_extension.py, which rejects archs that it does not name,
    such as 3.0. The shim still gives nvcc the real list.
    """
    known = sorted(set(re.findall(r"""['"](\d+\.\da?)['"]\s*[,\]]""", parser)), key=_number)
    if not known:
        return ";".join(archs)

    def nearest(arch: str) -> str:
        name, plus, ptx = arch.partition("+")
        older = [other for other in known if _number(other) <= _number(name) and "a" not in other]
        return (name if name in known else (older or known[:1])[-1]) + plus + ptx

    return ";".join(dict.fromkeys(map(nearest, archs)))


def _number(arch: str) -> float:
    return float(arch.rstrip("af"))


def _show_replaced_archs(entry: Mapping[str, Any]) -> None:
    if (notes := SCRATCH / "replaced-archs").exists():
        for flags in sorted(set(notes.read_text().splitlines())):
            say(f"the package's {flags} gave way to the arch list {';'.join(entry['arch'])}")
        notes.unlink()


def _start(
    command: Sequence[str], entry: Mapping[str, Any], env: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Remove any earlier wheel, and start the build command with its output piped."""
    shutil.rmtree(RAW, ignore_errors=True)
    return subprocess.Popen(
        command,
        cwd=project_folder(entry),
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def real_pass(command: Sequence[str], entry: Mapping[str, Any]) -> int:
    """Run the build command, and stop it if configure disables a feature that the entry needs."""
    with _start(command, entry) as build:
        assert build.stdout
        while line := build.stdout.readline(1 << 16):
            if problem := configure_summary.echo(line, entry["must_configure"]):
                build.kill()
                fail(*problem)
    return build.returncode


def dry_pass(command: Sequence[str], entry: Mapping[str, Any]) -> int:
    """Snapshot the tree, and run the build command with its compiler calls only recorded."""
    snapshot.take()
    environment = os.environ | {recording.VARIABLE: "1"}
    with _DRY_OUTPUT.open("wb") as kept, _start(command, entry, environment) as build:
        assert build.stdout
        # Until a call is deferred this may be the only pass, so its output is shown at once.
        showing = not any(recording.CALLS.iterdir())
        while line := build.stdout.readline(1 << 16):
            showing = showing and not os.listdir(recording.CALLS)
            (sys.stdout.buffer if showing else kept).write(line)
            sys.stdout.flush()
    return build.returncode


def _end_with_dry_pass(code: int) -> int:
    """Keep the dry pass as the build's result, and print the output that was held back."""
    recording.remove_placeholders()
    snapshot.drop()
    with _DRY_OUTPUT.open("rb") as kept:
        shutil.copyfileobj(kept, sys.stdout.buffer)
    sys.stdout.flush()
    return code


def build_extension(command: Sequence[str], entry: Mapping[str, Any]) -> int:
    """Run a dry pass, compile its calls in parallel, and run the real pass from the cache."""
    snapshot.forget_objects(entry["subdirectory"])
    configure_cache.switch_on(entry)
    # Batches are planned from the dry pass.
    if not entry["batch"] and (edited := last_build.only_edit()):
        say(f"one pass: only {edited} changed since the last build")
        os.environ[EDITED] = edited
        return real_pass(command, entry)
    say("dry pass: noting the compiler calls")
    code = dry_pass(command, entry)
    if gpu_question.answer_yes(entry):
        code = dry_pass(command, entry)
    if not waiting():
        return _end_with_dry_pass(code)
    while waiting() and not prefetch(entry, PREFETCH_LOG):
        # The package decides whether a failed call ends the build.
        snapshot.restore()
        if code := dry_pass(command, entry):
            return _end_with_dry_pass(code)
    snapshot.restore()
    say("real pass: every object comes from the cache")
    code = real_pass(command, entry)
    if code == 0 and (lost := calls.lost_sources()):
        text = f"The build calls its compiler differently on each run, so the batch of {lost[0]}"
        fail("batch-lost", f"{text} was never compiled.")
    return code


def set_up(entry: Mapping[str, Any]) -> None:
    """Prepare this process and the tree for the package's build command."""
    shutil.rmtree(SCRATCH, ignore_errors=True)
    recording.CALLS.mkdir(parents=True)
    os.environ["CCACHE_STATSLOG"] = str(BUILD_LOG)
    parser = SITE / "torch/utils/cpp_extension.py"
    if entry["force_arch"] and entry["arch"] and parser.exists():
        accepted = list_that_torch_accepts(entry["arch"], parser.read_text(errors="replace"))
        os.environ["TORCH_CUDA_ARCH_LIST"] = accepted
    memory_tuning.prepare()
    relay.listen_for_ccache()
    snapshot.restore()


def main(command: Sequence[str]) -> int:
    entry = settings()
    set_up(entry)
    meters.watch_memory()
    code = (real_pass if entry["builds_torch"] else build_extension)(command, entry)
    # Without a dry pass, the next build would not learn that it needs the imitation.
    if code == 0 and IMITATED_GPU not in os.environ:
        last_build.remember(meters.compiled_files(BUILD_LOG))
    _show_replaced_archs(entry)
    meters.write_usage(STATE / "usage.json", BUILD_LOG, PREFETCH_LOG)
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
