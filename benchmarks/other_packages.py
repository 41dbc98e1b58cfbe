"""The rows that build something other than torch-scatter: torchvision, and a cmake project."""

import re
import secrets
import shutil
import statistics
from pathlib import Path

from benchmarks import baseline
from benchmarks.bench import TORCHBUILD, Bench, modules_in, wheel_in
from benchmarks.measuring import measure
from builder.lock.tree import prepared_tree
from builder.model.manifest import Manifest
from builder.runtime.values import Spec
from builder.toolchain import site

_VISION = """\
version: 1
builds:
  - name: vision
    package: torchvision==0.21.0
    source: {debian: pytorch-vision, suite: trixie}
    torch: 2.6.0
    cuda: 12.4
    python: 3.12
    arch: [9.0]
"""
_LOOP = """\
version: 1
builds:
  - {name: two, source: ./source, torch: 2.11.0, cuda: 13.0, python: 3.12, arch: [9.0]}
"""
TWO_KERNELS = Path(__file__).with_name("two_kernels")
_EDITS = 5
_PIP_LOOP = """
cd /source && pip install --quiet --no-build-isolation . && TIMEFORMAT='took %R' &&
for number; do
    echo "int edited_$number() { return 1; }" >>src/shift.cu
    time pip install --quiet --no-build-isolation . || exit
done
"""


def many(bench: Bench) -> str:
    folder, runtime, context = bench.folder / "many", bench.run.runtime(), bench.run.context()
    folder.mkdir()
    (job,) = bench.locked(folder, _VISION)
    bench.warm([job])
    ours = measure([TORCHBUILD, "matrix", "build", "--no-cache"], folder).seconds
    with prepared_tree(job, context) as tree:
        out = folder / "baseline"
        (theirs,) = baseline.build_each(runtime, context.store, [job], tree.path, out, ccache=False)
    if modules_in(out / job.entry.id) != modules_in(folder / "dist" / job.entry.id):
        raise SystemExit("The two sides built different modules.")
    other = f"cibuildwheel {theirs.seconds:.0f} s with cores {theirs.busy:.0%} busy"
    return f"ours {ours:.0f} s; {other}: {theirs.seconds / ours:.2f} times ours (target 1.8)"


def loop(bench: Bench) -> str:
    folder, runtime = bench.folder / "loop", bench.run.runtime()
    source = shutil.copytree(TWO_KERNELS, folder / "source")
    (job,) = bench.locked(folder, _LOOP)
    # New code each time, which no cache has seen.
    numbers = [secrets.token_hex(8) for _ in range(_EDITS + 1)]
    runs, manifests = [], []
    for number in numbers:
        with (source / "src/shift.cu").open("a") as file:
            file.write(f"int edited_{number}() {{ return 1; }}\n")
        runs.append(measure([TORCHBUILD, "matrix", "build"], folder).seconds)
        manifests.append(Manifest.read(folder / "dist" / job.entry.id / "manifest.json"))
    edited = wheel_in(folder / "dist" / job.entry.id).read_bytes()
    measure([TORCHBUILD, "matrix", "build", "--no-cache"], folder)
    if edited != wheel_in(folder / "dist" / job.entry.id).read_bytes():
        raise SystemExit("The edits gave another wheel than a build from nothing.")

    sites = site.sites(runtime, bench.run.context().store, job.lock)
    spec = Spec(
        image=baseline.plain_image(runtime, job),
        command=["bash", "-c", _PIP_LOOP, "bash", *numbers[1:]],
        read_only={each.path: each.volume for each in sites},
    )
    output = bytearray()
    with runtime.temporary(spec) as container:
        container.put("/", {"source": TWO_KERNELS})
        if container.run(output.extend):
            raise SystemExit(f"pip failed:\n{output.decode(errors='replace')}")
    ours = statistics.median(runs[1:])
    pip = statistics.median(map(float, re.findall(rb"(?m)^took ([\d.]+)$", output)))
    median_run = manifests[runs.index(ours)]
    assert median_run
    stages = ", ".join(f"{name} {seconds:.1f}" for name, seconds in median_run.stages.items())
    ratio = f"{ours / pip:.2f} (target 1.5); medians of {_EDITS}"
    return f"ours {ours:.1f} s ({stages}), pip {pip:.1f} s: {ratio}"
