"""What a build leaves behind: `manifest.json`, `summary.json` and the recipe in the wheel."""

from typing import Literal

from builder.model.entry import Entry
from builder.model.lock import EntryLock
from builder.model.value import Value

Status = Literal["built", "cached", "failed", "skipped", "rehearsed", "shared"]

NO_GPU = "not run on a GPU"
"""A `gpu` check's whole detail when there was no GPU. Format 1 has no other field for that."""

TORCH_NOT_BUILT = "torch-not-built"
"""Why a rehearsal or a share skips an extension: its torch has no wheel yet."""

RECIPE_FILE = "torchbuild.json"
"""In the wheel's `.dist-info` folder."""


class Diagnosis(Value):
    """The error that ended a build. `line` counts from 1, and is None when no line fits."""

    cause: str
    line: int | None = None
    text: str = ""
    fix: str = ""

    @property
    def is_general(self) -> bool:
        """Whether it says only that something failed, so that other evidence should win."""
        return self.cause in ("unknown", "compile-error")


class Check(Value):
    """One thing that was verified, or that was not."""

    name: str
    status: Literal["passed", "failed", "not run"]
    detail: str = ""


class WheelFile(Value):
    file: str
    sha256: str
    size: int


class CacheCounts(Value):
    hits: int = 0
    misses: int = 0


class AppliedRecipe(Value):
    """What torchbuild added to the entry."""

    fixes: dict[str, str] = {}
    """The digest of each known fix that was applied, by name."""
    env: dict[str, str] = {}
    requires: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()
    command: str = ""
    batch: bool = False
    any_python: bool = False


class WheelRecipe(Value):
    """What a wheel carries so that it can be checked and built again."""

    version: Literal[1] = 1
    entry: Entry
    lock: EntryLock
    files: dict[str, str] = {}
    """The hash of each file of a local source folder."""
    scripts: str = ""
    """The digest of the build scripts that torchbuild supplied."""
    torchbuild: str = ""
    """The release that built it."""
    applied: AppliedRecipe = AppliedRecipe()
    bundled: tuple[str, ...] = ()
    """The members that this build copied in and did not compile."""


class Manifest(Value):
    """An entry's `manifest.json`: what was built, from what, and how it was checked."""

    version: Literal[1] = 1
    torchbuild: str
    status: Status
    key: str | None = None
    entry: Entry
    lock: EntryLock | None = None
    wheel: WheelFile | None = None
    stages: dict[str, float] = {}
    """Seconds."""
    cache: CacheCounts = CacheCounts()
    jobs: int | None = None
    peak_memory: int | None = None
    """Bytes held by the compile's processes at their peak."""
    checks: tuple[Check, ...] = ()
    failure: Diagnosis | None = None


class Outcome(Value):
    """One entry of the summary. `wheels` are paths under the output folder."""

    id: str
    status: Status
    wheels: tuple[str, ...] = ()
    seconds: float = 0
    cause: str | None = None


class Summary(Value):
    """A run's `summary.json`."""

    version: Literal[1] = 1
    entries: tuple[Outcome, ...] = ()
