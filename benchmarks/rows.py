"""Each row measures, and returns its figures beside its target."""

import re
import secrets
import statistics
from collections.abc import Callable

from benchmarks import nvcc_steps
from benchmarks.batches import batches, division, lean
from benchmarks.bench import TORCHBUILD, Bench
from benchmarks.first_builds import first, second, shares
from benchmarks.installs import install
from benchmarks.measuring import measure
from benchmarks.other_packages import loop, many
from builder.lock.job import Job
from builder.model.borrowed import installed_toolchain
from builder.runtime.docker.engine import DockerRuntime
from builder.toolchain import image, site


def _against(ours: float, theirs: float, name: str, target: str) -> str:
    return f"{name} {theirs:.0f} s, {theirs / ours:.2f} times ours{target}"


def matrix(bench: Bench) -> str:
    ours = bench.ours(4).seconds
    plain = _against(ours, bench.theirs(4, ccache=False), "cibuildwheel", " (target 4)")
    return f"ours {ours:.0f} s; {plain}"


def ccache(bench: Bench) -> str:
    ours = bench.ours(4).seconds
    theirs = bench.theirs(4, ccache=True)
    return f"ours {ours:.0f} s; {_against(ours, theirs, 'cibuildwheel', ' (target 1.6)')}"


def one(bench: Bench) -> str:
    ours = bench.ours(1)
    plain = _against(ours.seconds, bench.theirs(1, ccache=False), "cibuildwheel", " (target 1.7)")
    own = f"cores {ours.busy:.0%} busy (target 85%), client {ours.megabytes:.0f} MB"
    return f"ours {ours.seconds:.0f} s, {own}; {plain}"


def archs(bench: Bench) -> str:
    single, double = bench.ours(1).seconds, bench.ours(2).seconds
    return f"two {double:.0f} s, one {single:.0f} s: {double / single:.2f} (target 1.65 at most)"


def steps(bench: Bench) -> str:
    jobs, runtime, store = bench.jobs[:3], bench.run.runtime(), bench.run.context().store
    bench.warm(jobs)
    source = bench.folder / "baseline-source"
    own, *others = (
        nvcc_steps.compile_in_steps(
            runtime, store, job, source, bench.folder / f"steps-{job.entry.id}"
        )
        for job in jobs
    )
    parts = [", ".join(f"{step.name} {step.seconds:.1f} s" for step in own)]
    for name, other in zip(("arch", "Python"), others, strict=True):
        same = nvcc_steps.repeated(own, other)
        share = sum(step.seconds for step in same) / sum(step.seconds for step in other)
        which = ", ".join(step.name for step in same) or "no step"
        parts.append(f"another {name} repeats {share:.0%} ({which})")
    return "; ".join(parts)


def edit(bench: Bench) -> str:
    bench.build(1)
    file = bench.folder / "source" / nvcc_steps.FILE
    original = file.read_text()
    # Code, since the cache could see through a comment.
    file.write_text(f"{original}\nint edited_{secrets.token_hex(8)}() {{ return 1; }}\n")
    # The first build may have been a kept wheel, with none of its objects in the cache.
    bench.build(1)
    file.write_text(f"{original}\nint edited_{secrets.token_hex(8)}() {{ return 1; }}\n")
    seconds = bench.build(1).seconds
    log = (bench.folder / "dist" / bench.jobs[0].entry.id / "build.log").read_text()
    file.write_text(original)
    alone = float(re.findall(rf"{file.name} \(([\d.]+) s\)", log)[0])
    return f"{seconds:.1f} s, the file {alone:.1f} s: {seconds - alone:.1f} s more (target 20)"


def idle(bench: Bench) -> str:
    bench.build(1)
    runs = [bench.build(1).seconds for _ in range(5)]
    helps = [measure([TORCHBUILD, "--help"], bench.folder).seconds for _ in range(5)]
    build, usage = statistics.median(runs), statistics.median(helps)
    return f"build {build:.2f} s (target 1), --help {usage:.2f} s (target 0.3); medians of 5"


def _occupied(bench: Bench, job: Job) -> dict[str, int]:
    """Every download, layer and volume of a job."""
    runtime, store = bench.run.runtime(), bench.run.context().store
    tools = installed_toolchain(job.entry, job.lock)
    assert isinstance(runtime, DockerRuntime)
    files = map(store.path, (*tools.artifacts(), *job.lock.packages.wheels))
    sizes = {str(file): file.stat().st_size for file in files}
    for clean in (True, False):
        top = image.stack(runtime, job, clean=clean)[-1].tag
        sizes |= {step["Id"]: step["Size"] for step in runtime.api.history(top)}
    volumes = {each.volume for each in site.sites(runtime, store, job.lock)}
    return sizes | {each.name: each.size for each in runtime.holdings() if each.name in volumes}


def disk(bench: Bench) -> str:
    jobs = bench.jobs[::2]
    bench.warm(jobs)
    one, other = (_occupied(bench, job) for job in jobs)
    whole, more = sum(one.values()), sum(other[name] for name in other.keys() - one.keys())
    sizes = f"first Python {whole / 1e9:.2f} GB (target 9), second {more / 1e9:.1f} GB"
    return f"{sizes}: {more / whole:.0%} (target 33% at most)"


def check(bench: Bench) -> str:
    archs = ", ".join(f"[{arch}]" for arch in (3.0, 3.5, 5.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0))
    (bench.folder / "large.yaml").write_text(
        "version: 1\nbuilds:\n  - name: all\n    torch: [1.10.2, 1.13.1, 2.1.2, 2.6.0, 2.11.0]\n"
        "    cuda: [11.2, 11.8, 12.4, 12.8, 13.0]\n    python: [3.9, 3.10, 3.11, 3.12]\n"
        f"    arch: [{archs}]\n"
    )
    result = measure([TORCHBUILD, "matrix", "check", "-f", "large.yaml"], bench.folder, code=2)
    return f"1,000 entries in {result.seconds:.2f} s (target 2)"


def lock(bench: Bench) -> str:
    def seconds(count: int) -> float:
        builds = "".join(f"  - name: b{number}\n" for number in range(count))
        defaults = "{package: torch-scatter==2.1.2, torch: 2.11.0, arch: [9.0]}"
        (bench.folder / "many.yaml").write_text(f"defaults: {defaults}\nbuilds:\n{builds}")
        return measure([TORCHBUILD, "matrix", "lock", "-f", "many.yaml"], bench.folder).seconds

    # Both sides start from one locked entry, which keeps the mirrors out of their times.
    seconds(1)
    hundred = seconds(100)
    seconds(1)
    thousand = seconds(1000)
    times = f"100 entries {hundred:.1f} s, 1,000 entries {thousand:.1f} s"
    return f"{times}: {thousand / hundred:.1f} times as long (target 12 at most)"


def explain(bench: Bench) -> str:
    log = bench.folder / "large.log"
    with log.open("w") as file:
        step = 0
        while file.tell() < 500_000_000:
            step += 1
            file.write(
                f"[{step}/9999999] /usr/bin/c++ -Werror=format -O2 -c src/op_{step}.cpp\n"
                f"src/op_{step}.cpp:{step % 900}:7: warning: unused variable 'error_{step}'\n"
            )
        file.write("c++: fatal error: Killed signal terminated program cc1plus\n")
    result = measure([TORCHBUILD, "explain", log], bench.folder)
    log.unlink()
    if "out-of-memory" not in (bench.folder / "benchmark.log").read_text():
        raise SystemExit("explain missed the error at the end of the log.")
    return f"500 MB in {result.seconds:.1f} s (target 15), {result.megabytes:.0f} MB (target 150)"


ROWS: dict[str, Callable[[Bench], str]] = {
    row.__name__: row
    for row in (
        *(one, archs, matrix, ccache, many, edit, loop, idle, disk, first, second, shares),
        *(install, check, lock, explain, steps, batches, lean, division),
    )
}
