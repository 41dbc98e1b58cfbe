"""What the stages of one entry work with, and what they find."""

import json
from dataclasses import dataclass

from builder.fetch.context import Context
from builder.lock.job import Job
from builder.model.entry import Entry
from builder.model.installed import version
from builder.model.lock import EntryLock
from builder.model.manifest import CacheCounts, Check, Diagnosis, Manifest, Status, WheelFile
from builder.pipeline.clock import Clock
from builder.pipeline.log import Log
from builder.pipeline.run import Run
from builder.pipeline.workspace import Workspace


@dataclass
class Findings:
    """The manifest's fields, filled in as they become known, so that a failure keeps them too."""

    entry: Entry
    stages: dict[str, float]
    lock: EntryLock | None = None
    key: str | None = None
    jobs: int | None = None
    cache: CacheCounts = CacheCounts()  # noqa: RUF009
    peak_memory: int | None = None
    checks: tuple[Check, ...] = ()

    def note_usage(self, report: bytes) -> None:
        """Take the cache's counts and the peak memory from a container's usage.json."""
        usage = json.loads(report)
        self.cache, self.peak_memory = CacheCounts(**usage["cache"]), usage["peak_memory"]

    def manifest(
        self, status: Status, *, wheel: WheelFile | None = None, failure: Diagnosis | None = None
    ) -> Manifest:
        return Manifest(
            **vars(self), torchbuild=version(), status=status, wheel=wheel, failure=failure
        )


@dataclass(frozen=True)
class Task:
    """One locked entry, in the workspace that its run holds."""

    run: Run
    job: Job
    workspace: Workspace
    context: Context
    log: Log
    clock: Clock
