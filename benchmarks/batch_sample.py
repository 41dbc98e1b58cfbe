"""Compiles a seeded sample of PyTorch's own commands, and prints their processor time as JSON.

It runs in the configured tree of a build container, and reads its request on standard input.
"""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from builder.guest import flags
from builder.guest.batch import planning
from builder.guest.places import TREE
from builder.guest.share.dividing import divide, weight

_BUILD = TREE / "build"
_DATABASE = _BUILD / "compile_commands.json"

Job = list[list[str]]
"""The calls of a batch, or the one call of a file that is in none."""
Figures = dict[str, object]


def _output(command: Sequence[str]) -> str:
    return str(_BUILD / (flags.value(command, "-o") or ""))


def _kind(source: str, *, batched: bool) -> str:
    if not batched:
        is_large = (_BUILD / source).stat().st_size > planning.LARGE_BYTES
        return "large files alone" if is_large else "small files alone"
    if source.endswith(".cu"):
        return "CUDA batches"
    if re.search(r"\.cpp\.\w+\.cpp$", source):
        return "CPU kernel batches"
    return "operator batches" if "/aten/" in source else "runtime and binding batches"


def jobs_by_kind(commands: Sequence[list[str]]) -> dict[str, list[Job]]:
    targets = {planning.shared_library(command) for command in commands}
    plans = [planning.for_cmake(_DATABASE, target) for target in sorted(filter(None, targets))]
    kinds: dict[str, list[Job]] = defaultdict(list)
    for command in commands:
        plan = next((plan for plan in plans if _output(command) in plan), None)
        if plan is None:
            kinds[_kind(flags.source(command) or "", batched=False)].append([command])
        elif sources := plan[_output(command)]:
            job = [c for c in commands if _output(c) in plan and flags.source(c) in sources]
            kinds[_kind(sources[0], batched=True)].append(job)
    return kinds


def _processor_seconds(command: Sequence[str], cache: Path) -> float:
    """Run a compiler call, and return its time with that of every process under it."""
    # ninja adds the dependency file, which compile_commands.json leaves out.
    words = [*command, "-MD", "-MF", f"{_output(command)}.d"]
    Path(_output(command)).parent.mkdir(parents=True, exist_ok=True)
    variables = os.environ | {"CCACHE_DIR": str(cache)}
    with subprocess.Popen(words, env=variables, stderr=subprocess.PIPE, text=True) as call:
        assert call.stderr
        said = call.stderr.read()
        _, call.returncode, usage = os.wait4(call.pid, 0)
    if call.returncode:
        raise SystemExit(said)
    return usage.ru_utime + usage.ru_stime


def _exported(commands: Iterable[Sequence[str]]) -> tuple[set[str], set[str]]:
    """The symbols that other libraries can see: the strong ones, and the weak ones."""
    objects = map(_output, commands)
    table = subprocess.check_output(["readelf", "--syms", "--wide", *objects], text=True)
    found = re.findall(r"(?m) (GLOBAL|WEAK|UNIQUE) +(?:DEFAULT|PROTECTED) +\d+ (\S+)$", table)
    # nvcc names what is private to a translation unit after that unit.
    found = [each for each in found if not re.search("_GLOBAL__N_|_INTERNAL_", each[1])]
    strong = {name for binding, name in found if binding == "GLOBAL"}
    return strong, {name for _, name in found} - strong


def as_built(job: Job, folder: Path) -> Figures:
    """Compile a job as the build would."""
    seconds = sum(_processor_seconds(each, folder / "built") for each in job)
    return {"objects": list(map(_output, job)), "seconds": seconds}


def also_apart(job: Job, folder: Path) -> Figures:
    """Compile a job as the build would and then each of its files apart, and compare symbols."""
    figures = as_built(job, folder)
    apart, seconds = job, figures["seconds"]
    if len(job) > 1:
        # The shim knows a batch's calls by their outputs.
        apart = [flags.writing_to(each, f"{folder}/{index}.o") for index, each in enumerate(job)]
        seconds = sum(_processor_seconds(each, folder / "apart") for each in apart)
    (strong, weak), (strong_apart, weak_apart) = _exported(job), _exported(apart)
    return figures | {
        "apart": seconds,
        "strong": len(strong_apart),
        "strong_differing": sorted(strong ^ strong_apart),
        "weak": len(weak_apart),
        "weak_differing": len(weak ^ weak_apart),
    }


def draw(jobs: Sequence[Job], count: int, chance: random.Random) -> list[Job]:
    """Draw different jobs, each with a chance in proportion to its files.

    The mean of their times for one file then estimates that of all files.
    """
    left, drawn = list(jobs), []
    for _ in range(count):
        (index,) = chance.choices(range(len(left)), weights=list(map(len, left)))
        drawn.append(left.pop(index))
    return drawn


def _measure_all(jobs: Sequence[Job], measure: Callable[[Job, Path], Figures]) -> list[Figures]:
    def one(job: Job) -> Figures:
        with tempfile.TemporaryDirectory() as folder:
            return measure(job, Path(folder))

    with ThreadPoolExecutor(int(os.environ["MAX_JOBS"])) as pool:
        return list(pool.map(one, jobs))


def sample(commands: Sequence[list[str]], request: dict[str, Any]) -> Figures:
    """Draw `counts` jobs of each kind and compile them, with `apart` both ways."""
    chance, kinds = random.Random(request["seed"]), jobs_by_kind(commands)
    counts = request["counts"].items()
    drawn = [(kind, job) for kind, count in counts for job in draw(kinds[kind], count, chance)]
    found = _measure_all([job for _, job in drawn], also_apart if request["apart"] else as_built)
    jobs = [
        {"kind": kind, "files": sum(map(len, kinds[kind])), **figures}
        for (kind, _), figures in zip(drawn, found, strict=True)
    ]
    return {"jobs": jobs, "objects": list(map(_output, commands))}


def repeat(commands: Sequence[list[str]], request: dict[str, Any]) -> Figures:
    """Compile the `objects` of another tree's sample, and `count` files that it does not have."""
    calls = {_output(command): command for command in commands}
    extra = sorted(calls.keys() - set(request["known"]))
    drawn = random.Random(request["seed"]).sample(extra, request["count"])
    names = [*request["objects"], *drawn]
    found = _measure_all([[calls[name]] for name in names], as_built)
    seconds = {name: figures["seconds"] for name, figures in zip(names, found, strict=True)}
    return {"seconds": seconds, "extra": len(extra), "drawn": drawn}


def division(commands: Sequence[list[str]], request: dict[str, Any]) -> Figures:
    """Divide the jobs as `--share` does, and count each share's files by kind."""
    kinds = jobs_by_kind(commands)
    jobs = {_output(job[0]): (kind, job) for kind, some in kinds.items() for job in some}
    weights = {
        name: weight(_BUILD / (flags.source(call) or "") for call in job)
        for name, (_, job) in jobs.items()
    }
    shares = [
        Counter(kind for kind, job in map(jobs.__getitem__, names) for _ in job)
        for names in divide(weights, request["shares"])
    ]
    return {"shares": shares, "calls": len(jobs)}


def main() -> None:
    request = json.load(sys.stdin)
    os.chdir(_BUILD)
    targets = re.findall(
        r"(?m)^build (cmake_object_order_depends_target_\w+):", Path("build.ninja").read_text()
    )
    subprocess.run(["ninja", *targets], check=True, stdout=sys.stderr)
    commands = [shlex.split(row["command"]) for row in json.loads(_DATABASE.read_bytes())]
    task = division if "shares" in request else repeat if "objects" in request else sample
    print(json.dumps(task(commands, request)))


if __name__ == "__main__":
    main()
