"""What batches and the lean fixes save in the Kepler example, from a sample of its commands."""

import json
import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.bench import TORCHBUILD, Bench
from benchmarks.measuring import measure
from builder.recipes.fixes import all_fixes

_EXAMPLE = Path(__file__).parents[1] / "examples/kepler"
_ENTRY = "kepler-torch*py3.9*"
_SEED = 1
# Each kind gains differently, and is drawn apart.
_COUNTS = {
    "operator batches": 2,
    "CPU kernel batches": 1,
    "runtime and binding batches": 2,
    "CUDA batches": 2,
    "large files alone": 3,
    "small files alone": 4,
}
_LEFT_OUT_COUNT = 8
# The processor time of one file, as the `lean` row measures it: see docs/performance.md.
_SECONDS = {
    "operator batches": 150 / 80,
    "CPU kernel batches": 243 / 40,
    "runtime and binding batches": 166 / 80,
    "CUDA batches": 703 / 40,
    "large files alone": 53 / 3,
    "small files alone": 22 / 4,
}


def _sample(folder: Path, request: dict[str, object]) -> dict[str, Any]:
    """Configure the folder's example, and run batch_sample.py in its tree."""
    measure([TORCHBUILD, "matrix", "build", "--rehearse", "--no-cache", _ENTRY], folder)
    return _in_tree(folder, request)


def _in_tree(folder: Path, request: dict[str, object]) -> dict[str, Any]:
    program = shlex.quote(Path(__file__).with_name("batch_sample.py").read_text())
    command = f"PYTHONPATH=/opt/torchbuild /opt/tools/bin/python -c {program}"
    shell = [TORCHBUILD, "shell", _ENTRY, "--command", command]
    text = json.dumps({"seed": _SEED, **request})
    done = subprocess.run(shell, cwd=folder, input=text, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"The sample did not compile:\n{(done.stdout + done.stderr)[-3000:]}")
    return dict(json.loads(done.stdout.splitlines()[-1]))


def _scaled_minutes(jobs: Sequence[dict[str, Any]], side: str) -> float:
    """Estimate the time of all files: for each kind, its files times the jobs' mean for one."""
    drawn = Counter(job["kind"] for job in jobs)
    shares = (job[side] / len(job["objects"]) * job["files"] / drawn[job["kind"]] for job in jobs)
    return float(sum(shares)) / 60


def _title(job: dict[str, Any]) -> str:
    first = Path(job["objects"][0]).stem
    return f"  {job['kind']}, {len(job['objects'])} of {job['files']} files, from {first}"


def batches(bench: Bench) -> str:
    """Batching alone: the same tree, in batches and apart."""
    folder = shutil.copytree(_EXAMPLE, bench.folder / "kepler")
    jobs = _sample(folder, {"counts": _COUNTS, "apart": True})["jobs"]
    lines = [
        f"{_title(job)}: {job['apart']:.0f} s apart, {job['seconds']:.0f} s batched; "
        f"on one side only, {len(job['strong_differing'])} of {job['strong']} strong symbols "
        f"and {job['weak_differing']} of {job['weak']} weak ones"
        for job in jobs
    ]
    apart, batched = _scaled_minutes(jobs, "apart"), _scaled_minutes(jobs, "seconds")
    whole = f"{apart:.0f} min apart, {batched:.0f} min batched: {apart / batched:.2f}"
    report = "\n".join([f"scaled to all files, {whole}", *lines])
    if differing := [name for job in jobs for name in job["strong_differing"]]:
        raise SystemExit(f"{report}\nThe two sides export different symbols: {' '.join(differing)}")
    return report


def _plain_example(folder: Path) -> Path:
    """A copy of the example whose lean profile has its switches alone: no batches, no fixes."""
    shutil.copytree(_EXAMPLE, folder)
    yaml = YAML()
    matrix = yaml.load(folder / "matrix.yaml")
    skipped = [fix.name for fix in all_fixes() if fix.when.profile == "lean"]
    matrix["builds"][0].update(batch=False, known_fixes={"skip": skipped})
    yaml.dump(matrix, folder / "matrix.yaml")
    return folder


def lean(bench: Bench) -> str:
    """The lean build against the same files with no batches and none of the lean fixes."""
    # CUDA is half of the time, and its batches differ the most.
    request = {"counts": _COUNTS | {"CUDA batches": 4}, "apart": False}
    ours = _sample(shutil.copytree(_EXAMPLE, bench.folder / "lean"), request)
    jobs = ours["jobs"]
    objects = [name for job in jobs for name in job["objects"]]
    request = {"objects": objects, "known": ours["objects"], "count": _LEFT_OUT_COUNT}
    plain = _sample(_plain_example(bench.folder / "plain"), request)
    for job in jobs:
        job["plain"] = sum(plain["seconds"][name] for name in job["objects"])
    lines = [f"{_title(j)}: {j['plain']:.0f} s plain, {j['seconds']:.0f} s lean" for j in jobs]
    left_out = sum(plain["seconds"][name] for name in plain["drawn"])
    lines.append(f"  left out, {_LEFT_OUT_COUNT} of {plain['extra']} files: {left_out:.0f} s plain")
    before = _scaled_minutes(jobs, "plain") + left_out / _LEFT_OUT_COUNT * plain["extra"] / 60
    after = _scaled_minutes(jobs, "seconds")
    whole = f"{before:.0f} min plain, {after:.0f} min lean: {before / after:.2f} (target 1.8)"
    return "\n".join([f"scaled to all files, {whole}", *lines])


def division(bench: Bench) -> str:
    """How evenly `--share` divides PyTorch, by each kind's measured time."""
    folder = shutil.copytree(_EXAMPLE, bench.folder / "division")
    # So many shares that the last is one light call. It leaves the configured tree.
    options = ["--share", "150/150", "--remote-cache", str(bench.folder / "division-cache")]
    measure([TORCHBUILD, "matrix", "build", *options, _ENTRY], folder)
    (log,) = folder.glob("dist/*/share.log")
    (sizes,) = re.findall(r"the shares have ([\d, ]+) compiler calls", log.read_text())
    calls, lines = sum(map(int, sizes.split(","))), []
    for count in (4, 8):
        found = _in_tree(folder, {"shares": count})
        if found["calls"] != calls:
            raise SystemExit(f"`--share` divided {calls} calls, and this row {found['calls']}.")
        minutes = [
            sum(_SECONDS[kind] * files for kind, files in share.items()) / 60
            for share in found["shares"]
        ]
        each = ", ".join(f"{share:.0f}" for share in minutes)
        lines.append(f"{count} shares of {each} min, the largest {max(minutes) / sum(minutes):.0%}")
    return f"{calls} calls; {'; '.join(lines)} (target 35% of 4)"
