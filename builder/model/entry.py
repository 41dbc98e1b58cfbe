"""An entry of the matrix, with its sources and patches. Paths are absolute."""

from pathlib import Path
from typing import Annotated, Literal

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import Field

from builder.model.arch import StoredArch
from builder.model.value import Value

NONE = "none"
"""The value of `torch`, `cuda` or `cudnn` that turns it off."""


class PathSource(Value):
    """A folder or an archive."""

    kind: Literal["path"] = "path"
    path: Path
    include: tuple[str, ...] = ()
    """Patterns for files of a folder that are taken although they would be left out."""
    exclude: tuple[str, ...] = ()
    gitignore: bool = False


class GitSource(Value):
    kind: Literal["git"] = "git"
    url: str
    ref: str


class UrlSource(Value):
    kind: Literal["url"] = "url"
    url: str
    sha256: str


class DebianSource(Value):
    kind: Literal["debian"] = "debian"
    package: str
    suite: str
    debian_patches: bool = False
    part: Literal["orig", "debian"] = "orig"
    """`debian` takes the packaging tarball instead of the upstream one."""


Source = Annotated[PathSource | GitSource | UrlSource | DebianSource, Field(discriminator="kind")]


class Overlay(Value):
    """Places `subdir` of a further source at `into`."""

    source: Source
    subdir: str = ""
    into: str


class Diff(Value):
    """A unified diff. Its text travels with the entry; `name` is the file's name, for messages."""

    kind: Literal["diff"] = "diff"
    name: str
    text: str


class Edit(Value):
    """Replaces `find`, which must occur exactly `count` times in `file`."""

    kind: Literal["edit"] = "edit"
    file: str
    find: str
    replace: str
    count: int = 1


Patch = Annotated[Diff | Edit, Field(discriminator="kind")]


class Origin(Value):
    """The place in the matrix file that defines an entry, and the line of each field."""

    file: str = ""
    line: int = 0
    lines: dict[str, int] = {}

    def at(self, field: str = "") -> str:
        """Return the location of a field, or else of the build, as in `matrix.yaml:14`."""
        return f"{self.file}:{self.lines.get(field, self.line)}"


class Entry(Value):
    """One wheel to build.

    `cuda`, `cudnn`, `gcc` and `python` are None while they are omitted and not yet resolved.
    """

    id: str
    name: str
    package: str = "torch"
    torch: str
    """A version with no `v`: the one being built, or the one built against (`2.7.1+cu118`).

    It is `none` for a package that does not use torch.
    """
    torch_wheel: Path | None = None
    torch_build: str | None = None
    """The id of the entry that builds this one's torch."""
    base: str | None = None
    cuda: str | None = None
    cudnn: str | None = None
    gcc: str | None = None
    python: str | None = None
    defaulted: tuple[str, ...] = ()
    """The fields that were omitted and then resolved."""
    arch: tuple[StoredArch, ...] = ()
    source: Source | None = None
    subdirectory: str = ""
    """The project's folder in the source, with `/`. Empty for the top of the tree."""
    overlays: tuple[Overlay, ...] = ()
    patches: tuple[Patch, ...] = ()
    before_build: str | None = None
    cuda_installer: Annotated[PathSource | UrlSource, Field(discriminator="kind")] | None = None
    profile: Literal["full", "lean"] = "full"
    batch: bool | None = None
    """Whether files are compiled in batches. None leaves it to the recipe."""
    any_python: bool | None = None
    """Whether files are first tried without Python's headers. None leaves it to the recipe."""
    known_fixes: bool = True
    skip_fixes: tuple[str, ...] = ()
    force_arch: bool = True
    ignore_checks: tuple[str, ...] = ()
    timeout: int | None = None
    """Seconds."""
    env: dict[str, str] = {}
    apt: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    test: str | None = None
    origin: Origin = Field(default=Origin(), exclude=True)

    @property
    def project(self) -> str:
        """The package's normalised name."""
        return canonicalize_name(Requirement(self.package).name)

    @property
    def sources(self) -> list[Source | None]:
        """The entry's own source, and then that of each overlay."""
        return [self.source, *(overlay.source for overlay in self.overlays)]

    @property
    def builds_torch(self) -> bool:
        return self.project == "torch"

    @property
    def uses_torch(self) -> bool:
        return self.torch != NONE

    @property
    def uses_cuda(self) -> bool:
        return self.cuda != NONE
