"""One command's time, memory and share of the cores."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measure:
    seconds: float
    busy: float
    """The share of all the machine's cores, so that containers count."""
    megabytes: float
    """The peak of the command's largest process, outside containers."""


def _ticks() -> tuple[int, int]:
    user, nice, system, idle, wait, *rest = map(int, Path("/proc/stat").read_text().split()[1:8])
    busy = user + nice + system + sum(rest)
    return busy, busy + idle + wait


def measure(
    command: Sequence[str | Path],
    folder: Path,
    *,
    environment: Mapping[str, str] | None = None,
    code: int = 0,
) -> Measure:
    log = folder / "benchmark.log"
    with log.open("wb") as output:
        before, start = _ticks(), time.monotonic()
        variables = {**os.environ, **(environment or {})}
        process = subprocess.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, after = time.monotonic() - start, _ticks()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != code:
        ending = log.read_text(errors="replace")[-3000:]
        raise SystemExit(f"{command} exited with {process.returncode}:\n{ending}")
    busy = (after[0] - before[0]) / max(after[1] - before[1], 1)
    return Measure(seconds, busy, usage.ru_maxrss / 1024)
