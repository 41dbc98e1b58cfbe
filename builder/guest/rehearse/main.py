"""Tries what can stop a build, and makes no wheel: `run.py rehearse.main COMMAND...`.

It runs the package's own build command until that has configured, and then compiles a sample of
its files into a scratch folder. The tree is left for the real build to continue.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from builder.guest import recording
from builder.guest.build import configure_summary, snapshot
from builder.guest.build.main import set_up
from builder.guest.places import SCRATCH, STATE, fail, project_folder, say, settings
from builder.guest.rehearse import cmake_steps, declared, estimate, sampling
from builder.guest.rehearse.configuring import BuildTool
from builder.guest.rehearse.estimate import Trial
from builder.guest.rehearse.sampling import Call
from builder.guest.rehearse.trial_pass import configure, undoing_dry_pass

_REPORT = STATE / "rehearsal/report.json"
_OBJECTS = SCRATCH / "samples"

Check = dict[str, str]


def _check(name: str, status: str, detail: str) -> Check:
    """Log the result of a check, and return it as a row of the report."""
    say(f"{name}: {status}: {detail}")
    return {"name": name, "status": status, "detail": detail}


def _summary_check() -> Check:
    """Report the main switches of PyTorch's configure summary. Fails if LAPACK is missing."""
    shown = configure_summary.switches()
    if not shown:
        return _check("configure summary", "not run", "the build printed none")
    if shown.get("USE_LAPACK") is False:
        fail("import-failed", "configure found no LAPACK, without which torch fails its test.")
    main = [name for name in ("USE_CUDA", "USE_CUDNN", "USE_NCCL", "USE_LAPACK") if name in shown]
    detail = ", ".join(f"{name} {'on' if shown[name] else 'off'}" for name in main)
    if dropped := configure_summary.turned_off(shown, os.environ):
        detail += f"; asked for, but off: {', '.join(dropped)}"
    return _check("configure summary", "passed", detail)


def _recorded() -> dict[Path, Call]:
    """Return the calls that the dry pass recorded, by the file that holds each."""
    files = sorted(recording.CALLS.glob("*.json"))
    calls = {file: sampling.recorded_call(**json.loads(file.read_text())) for file in files}
    return {file: call for file, call in calls.items() if call}


def _compile(calls: Sequence[Call], *, anew: bool) -> list[Trial]:
    """Compile each file alone, outside the tree. With `anew`, none comes from the cache."""
    _OBJECTS.mkdir(exist_ok=True)
    finished: list[Call] = []

    def run(number: int, call: Call) -> Trial:
        start, output = time.monotonic(), _OBJECTS / f"{number}.o"
        with subprocess.Popen(
            call.writing_to(output),
            cwd=call.folder,
            env=call.real_environment | ({"CCACHE_RECACHE": "1"} if anew else {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            said = process.stdout.read()
            _, failed, usage = os.wait4(process.pid, 0)
        output.unlink(missing_ok=True)
        finished.append(call)
        kind = " ".join(filter(None, [call.library, call.language, "FAILED" if failed else ""]))
        seconds = time.monotonic() - start
        print(f"[{len(finished)}/{len(calls)}] {kind} {call.source} ({seconds:.1f} s)", flush=True)
        used = usage.ru_utime + usage.ru_stime
        return Trial(call, said if failed else None, used, usage.ru_maxrss * 1024)

    with ThreadPoolExecutor(int(os.environ["MAX_JOBS"])) as pool:
        return list(pool.map(run, range(len(calls)), calls))


def _can_estimate(entry: Mapping[str, Any]) -> bool:
    """Return whether single files tell the build's time, as they do not that of batches."""
    return not (entry["builds_torch"] or entry["batch"])


def _sample(calls: Sequence[Call], entry: Mapping[str, Any]) -> list[Call]:
    chosen = sampling.choose(calls)
    more = estimate.typical(calls) if _can_estimate(entry) else []
    return [*(call for call in more if call not in chosen), *chosen]


def _sample_checks(
    trials: Sequence[Trial], calls: Sequence[Call], entry: Mapping[str, Any]
) -> list[Check]:
    """Report the sample and its estimate. The package tolerates the failures among `trials`."""
    passed = [trial for trial in trials if trial.failure is None]
    counts = Counter(trial.call.language for trial in passed)
    kinds = ", ".join(f"{count} {language}" for language, count in sorted(counts.items()))
    detail = f"{len(passed)} of {len(calls)} files compile ({kinds})"
    if excused := len(trials) - len(passed):
        detail += f"; {excused} more did not, which the package allows"
    checks = [_check("sample", "passed" if passed else "not run", detail)]
    if passed and _can_estimate(entry):
        expected = estimate.describe(passed, calls, int(os.environ["MAX_JOBS"]))
        checks.append(_check("estimate", "passed", expected))
    return checks


def _require_cuda(calls: Sequence[Call], entry: Mapping[str, Any]) -> None:
    if entry["arch"] and not any(call.language == "CUDA" for call in calls):
        fail("built-without-cuda", f"None of the build's {len(calls)} files is compiled by nvcc.")


def _try_cmake(tool: BuildTool, entry: Mapping[str, Any]) -> list[Check]:
    """Compile a sample of a configured cmake project's files."""
    calls = cmake_steps.compiler_calls(tool)
    if not calls:
        return [_check("sample", "not run", f"{Path(tool.program).name} lists no compiler call")]
    # An extension can have its kernels in a later step, as PyTorch had before 1.0.
    if configure_summary.switches().get("USE_CUDA"):
        _require_cuda(calls, entry)
    sample = _sample(calls, entry)
    say(f"configured; running the code generators that {len(sample)} sample files need")
    if code := cmake_steps.generate_for(tool, sample):
        sys.exit(code)
    trials = _compile(sample, anew=_can_estimate(entry))
    if failures := [trial.failure for trial in trials if trial.failure is not None]:
        sys.stdout.buffer.writelines(failures)
        sys.exit(1)
    return _sample_checks(trials, calls, entry)


def _try_setuptools(command: Sequence[str], entry: Mapping[str, Any]) -> list[Check]:
    """Compile a sample of the calls that the dry pass recorded."""
    recorded = _recorded()
    calls = list(recorded.values())
    sample = _sample([call for call in calls if call.source.exists()], entry)
    trials = _compile(sample, anew=_can_estimate(entry))
    if failures := [(each.call, each.failure) for each in trials if each.failure is not None]:
        # The package decides whether a failed call ends the build.
        for file, call in recorded.items():
            for output in (output for failed, output in failures if failed is call):
                file.with_suffix(".failed").write_bytes(output)
        snapshot.restore()
        snapshot.take()
        configure(command, entry)
    return _sample_checks(trials, calls, entry)


def _try_build(command: Sequence[str], entry: Mapping[str, Any]) -> list[Check]:
    """Configure the package, compile a sample, and return the checks."""
    tool = configure(command, entry, despite_placeholders=True)
    checks = [_check("configure", "passed", "by cmake" if tool else "by the build command")]
    if entry["builds_torch"]:
        checks.append(_summary_check())
    if tool:
        return [*checks, *_try_cmake(tool, entry)]
    if _recorded():
        return [*checks, *_try_setuptools(command, entry)]
    return [*checks, _check("sample", "passed", "the build command ran to its end")]


def _requirements(command: Sequence[str], entry: Mapping[str, Any]) -> list[str] | None:
    if entry["builds_torch"]:
        return declared.requirements(command, project_folder(entry))
    snapshot.take()
    try:
        return declared.requirements(command, project_folder(entry))
    finally:
        snapshot.restore()


def main(command: Sequence[str]) -> None:
    entry = settings()
    set_up(entry)
    _REPORT.parent.mkdir(exist_ok=True)
    _REPORT.unlink(missing_ok=True)
    with undoing_dry_pass(entry):
        checks = _try_build(command, entry)
    _REPORT.write_text(json.dumps({"checks": checks, "requires": _requirements(command, entry)}))


if __name__ == "__main__":
    main(sys.argv[1:])
