"""What each CUDA toolkit compiles, and where to get it."""

from dataclasses import dataclass
from functools import cache

from builder.facts.tables import document, table
from builder.facts.versions import Span, older, series
from builder.model.arch import Arch

DEFAULT_SUITE = "bookworm"
"""The Debian suite of a root whose CUDA does not come from Debian."""


@dataclass(frozen=True, kw_only=True)
class Toolkit:
    """One CUDA release. The columns of `data/cuda.yaml` explain the fields."""

    version: str
    targets: tuple[Arch, ...]
    gcc: Span
    gcc_pick: str
    driver: str
    """Empty when unknown."""
    driver_floor: str
    package: str

    def compiles(self, arch: Arch) -> bool:
        return Arch(arch.major, arch.minor, arch.suffix) in self.targets


@cache
def toolkits() -> dict[str, Toolkit]:
    """Return the known toolkits by version, oldest first."""
    known = {}
    targets: set[str] = set()
    for row in table("cuda", "toolkits"):
        changes = row["targets"].split()
        targets |= {sm for sm in changes if not sm.startswith("-")}
        targets -= {sm[1:] for sm in changes if sm.startswith("-")}
        known[row["cuda"]] = Toolkit(
            version=row["cuda"],
            targets=tuple(sorted(map(arch_of_sm, targets))),
            gcc=Span.parse(row["gcc"]),
            gcc_pick=row["pick"],
            driver=row["driver"],
            driver_floor=row["floor"],
            package=row["package"],
        )
    return known


@cache
def arch_of_sm(sm: str) -> Arch:
    """Parse nvcc's spelling of an arch: `90a` gives 9.0a."""
    digits = sm.rstrip("af")
    return Arch(int(digits[:-1]), int(digits[-1]), sm[len(digits) :])


@cache
def toolkit(cuda: str) -> Toolkit | None:
    """Return the toolkit with this major and minor version, if it is known."""
    return toolkits().get(series(cuda))


@cache
def nearest_toolkit(cuda: str) -> Toolkit:
    """Return the toolkit of this version, else the one before it, else the oldest."""
    known = list(toolkits().values())
    return next((kit for kit in reversed(known) if not older(cuda, kit.version)), known[0])


def conda_offers(cuda: str) -> bool:
    """Whether conda-forge packages this toolkit. One newer than the data is assumed to be there."""
    kit = toolkit(cuda)
    return kit.package == "conda" if kit else older(next(reversed(toolkits())), cuda)


def debian_suite(cuda: str) -> str | None:
    """Return the Debian suite that supplies this toolkit, when conda-forge does not."""
    kit = toolkit(cuda)
    return kit.package if kit and kit.package not in ("", "conda") else None


def debian_suites() -> list[str]:
    """List the Debian suites that supply a toolkit."""
    return sorted({suite for suite in map(debian_suite, toolkits()) if suite})


def is_packaged(cuda: str) -> bool:
    """Whether the toolkit can be installed from packages, with no base image or runfile."""
    return conda_offers(cuda) or debian_suite(cuda) is not None


@cache
def common_archs() -> tuple[Arch, ...]:
    """Return the archs from which the default `arch` is chosen."""
    return tuple(map(Arch.parse, document("cuda")["common_archs"].split()))
