"""The rows for what happens before the first compile, and for one entry on several machines."""

import os
import re
import secrets
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.bench import TORCHBUILD, Bench
from benchmarks.measuring import measure
from builder.model.manifest import Manifest
from builder.pipeline.outputs import MANIFEST

_RELEASED = "03c180e"
_SHARES = 4
# It stops where the compile would start.
_UP_TO_THE_COMPILE = """\
version: 1
builds:
  - name: scatter
    package: torch-scatter==2.1.2
    torch: 2.11.0
    python: 3.12
    arch: [9.0]
    requires: [{requires}]
    before_build: date +"started at %s.%N"; exit 1
"""


def _until_compile(
    folder: Path, program: str = TORCHBUILD, requires: str = "", **variables: str
) -> float:
    folder.mkdir()
    (folder / "matrix.yaml").write_text(_UP_TO_THE_COMPILE.format(requires=requires))
    start = time.time()
    measure([program, "matrix", "build"], folder, environment=variables, code=1)
    logs = "".join(log.read_text() for log in folder.glob("dist/*/build.log"))
    if not (started := re.search(r"(?m)^started at ([\d.]+)$", logs)):
        raise SystemExit(f"The build in {folder} failed before it came to the compile.")
    return float(started[1]) - start


def _install_release(folder: Path) -> str:
    uv, source = Path(sys.executable).with_name("uv"), Path(__file__).parents[1].as_uri()
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    install = [str(uv), "pip", "install", "--quiet", "--python", str(folder)]
    subprocess.run([*install, f"git+{source}@{_RELEASED}"], check=True)
    return str(folder / "bin/torchbuild")


def first(bench: Bench) -> str:
    seconds = {}
    programs = {"released": _install_release(bench.folder / "release"), "ours": TORCHBUILD}
    for name, program in programs.items():
        cache = {"TORCHBUILD_CACHE_DIR": str(bench.folder / f"cache-{name}")}
        try:
            seconds[name] = _until_compile(bench.folder / f"first-{name}", program, "", **cache)
        finally:
            measure([program, "clean", "--all"], bench.folder, environment=cache)
    ours, released = seconds["ours"], seconds["released"]
    return f"ours {ours:.0f} s, {_RELEASED} {released:.0f} s: {ours / released:.2f} (target 0.6)"


def second(bench: Bench) -> str:
    runtime = bench.run.runtime()
    _until_compile(bench.folder / "one-package")
    before = {each.name for each in runtime.holdings()}
    # Any small wheel makes the set of requirements a new one.
    seconds = _until_compile(bench.folder / "another", requires="six")
    added = [each for each in runtime.holdings() if each.name not in before]
    volumes = [each.name for each in added if each.name.startswith(runtime.name("site"))]
    if not volumes:
        raise SystemExit("The second entry's wheels were unpacked already: run `torchbuild clean`.")
    for name in volumes:
        runtime.volumes.remove(name)
    megabytes = sum(each.size for each in added) / 1e6
    return f"{seconds:.1f} s (target 10), {megabytes:.0f} MB more (target 100)"


def shares(bench: Bench) -> str:
    entry, cache = bench.jobs[0].entry.id, os.fspath(bench.folder / "objects")
    out, mark = bench.folder / "dist" / entry, bench.folder / "source/no-kept-wheel-fits"

    def on_new_machine(*options: str) -> float:
        measure([TORCHBUILD, "clean", "trees", "compiler-cache"], bench.folder)
        return bench.build(1, "--remote-cache", cache, *options).seconds

    def manifest() -> Manifest:
        return Manifest.model_validate_json((out / MANIFEST).read_bytes())

    mark.write_text(secrets.token_hex())
    walls, compiles = [], []
    for index in range(_SHARES):
        walls.append(on_new_machine("--share", f"{index + 1}/{_SHARES}"))
        files = re.findall(r"(?m)^\[\d+/\d+\] .* \(([\d.]+) s\)$", (out / "share.log").read_text())
        compiles.append(sum(map(float, files)))
    last, joined = on_new_machine(), manifest()
    whole = bench.build(1, "--no-cache").seconds
    mark.unlink()
    if joined.wheel != manifest().wheel:
        raise SystemExit("The shares gave another wheel than one machine did.")
    return (
        f"the largest has {max(compiles) / sum(compiles):.0%} of the compilers' time (target 35%) "
        f"and takes {max(walls):.0f} s; the last job compiles {joined.cache.misses} files "
        f"(target 0) in {last:.0f} s; one machine takes {whole:.0f} s for the same wheel"
    )
