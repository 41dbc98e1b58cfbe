"""The work that is measured: torch-scatter 2.1.2 for two Pythons and two arch lists."""

import shutil
import sys
import zipfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from benchmarks import baseline
from benchmarks.measuring import Measure, measure
from builder.commands.matrix_lock import Locks
from builder.lock.job import Job
from builder.lock.planning import load_plan
from builder.model.files import file_sha256
from builder.pipeline.run import Run
from builder.solve.pypi.packages import find_sdist
from builder.sources.archives import top_folder, unpack
from builder.toolchain import image, site

TORCHBUILD = str(Path(sys.executable).with_name("torchbuild"))
_MATRIX = """\
version: 1
builds:
  - name: scatter
    package: torch-scatter
    source: ./source
    torch: 2.11.0
    cuda: 13.0
    python: [3.12, 3.13]
    arch: [[9.0], [8.0]]
    env: {FORCE_ONLY_CUDA: 1}
"""


def wheel_in(folder: Path) -> Path:
    (wheel,) = folder.glob("*.whl")
    return wheel


def modules_in(folder: Path) -> set[str]:
    with zipfile.ZipFile(wheel_in(folder)) as archive:
        return {name for name in archive.namelist() if name.endswith(".so")}


class Bench:
    """Each measurement is made once, however many rows show it."""

    def __init__(self, run: Run, folder: Path) -> None:
        self.run, self.folder = run, folder
        self._ours: dict[int, Measure] = {}
        self._theirs: dict[bool, list[float]] = {False: [], True: []}
        self._hashes: dict[str, str] = {}

    @cached_property
    def jobs(self) -> list[Job]:
        """Sorted so that the first two are the arch lists of one Python."""
        context = self.run.context()
        sdist = find_sdist(context, "torch-scatter==2.1.2")
        unpack(context.store.fetch(sdist), self.folder / "sdist", sdist.file)
        top_folder(self.folder / "sdist").rename(self.folder / "source")
        shutil.copytree(self.folder / "source", self.folder / "baseline-source")
        jobs = self.locked(self.folder, _MATRIX)
        return sorted(jobs, key=lambda job: (job.lock.python, -job.entry.arch[0].major))

    def locked(self, folder: Path, matrix: str) -> list[Job]:
        """Write a matrix into the folder, and lock its entries."""
        (folder / "matrix.yaml").write_text(matrix)
        plan = load_plan(folder / "matrix.yaml", None)
        locks = Locks(self.run, plan, "update")
        return [locks.job(entry, self.run.context()) for entry in plan.entries]

    def warm(self, jobs: Sequence[Job]) -> None:
        runtime, store = self.run.runtime(), self.run.context().store
        for job in jobs:
            for clean in (True, False):
                stack = image.stack(runtime, job, clean=clean)
                tag = image.build(runtime, store, stack, lambda _: None)
            site.fill(runtime, store, tag, job.lock, lambda _: None)

    def build(self, count: int, *options: str) -> Measure:
        ids = [job.entry.id for job in self.jobs[:count]]
        self.warm(self.jobs[:count])
        return measure([TORCHBUILD, "matrix", "build", *ids, *options], self.folder)

    def ours(self, count: int) -> Measure:
        if count not in self._ours:
            self._ours[count] = self.build(count, "--no-cache")
            for job in self.jobs[:count]:
                self._expect_same_wheel(job)
        return self._ours[count]

    def _expect_same_wheel(self, job: Job) -> None:
        """What was built beside an entry may not show in its wheel."""
        sha256 = file_sha256(wheel_in(self.folder / "dist" / job.entry.id))
        if self._hashes.setdefault(job.entry.id, sha256) != sha256:
            raise SystemExit(f"Two builds of {job.entry.id} gave different wheels.")

    def theirs(self, count: int, *, ccache: bool) -> float:
        seconds = self._theirs[ccache]
        if len(seconds) < count:
            if ccache:
                # An entry's time depends on what the ones before it left in the cache.
                seconds.clear()
            jobs, out = self.jobs[len(seconds) : count], self.folder / f"baseline-{ccache}"
            self.ours(count)
            source = self.folder / "baseline-source"
            runtime, store = self.run.runtime(), self.run.context().store
            built = baseline.build_each(runtime, store, jobs, source, out, ccache=ccache)
            seconds += [each.seconds for each in built]
            for job in jobs:
                if modules_in(out / job.entry.id) != modules_in(
                    self.folder / "dist" / job.entry.id
                ):
                    raise SystemExit(f"The two sides built different modules for {job.entry.id}.")
        return sum(seconds[:count])
