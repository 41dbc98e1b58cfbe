"""What a wheel or a library holds, and what it needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from builder.model.arch import Arch

Abi = Literal["cxx11", "pre-cxx11"]


def version_key(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


def newest(versions: Iterable[str | None]) -> str | None:
    return max(filter(None, versions), key=version_key, default=None)


@dataclass(frozen=True, kw_only=True)
class Module:
    """The device code of one .cu file. The driver picks an image for each module apart."""

    cubin: frozenset[Arch] = frozenset()
    ptx: frozenset[Arch] = frozenset()
    ptx_cuda: str | None = None
    """The oldest CUDA whose driver can compile this PTX."""
    is_stub: bool = False
    """It has no kernel. A link by nvcc adds one such, with no PTX and often for another arch."""


@dataclass(frozen=True, kw_only=True)
class Binary:
    name: str
    platform: str | None = None
    """`linux-x86_64`; None for a loose cubin or fatbin file."""
    modules: tuple[Module, ...] = ()
    cuda: str | None = None
    """`11.8`, or `11` when only the major version shows."""
    needs: tuple[str, ...] = ()
    rpath: tuple[str, ...] = ()
    glibc: str | None = None
    glibcxx: str | None = None
    cxxabi: str | None = None
    abi: Abi | None = None
    device_linked: bool = False
    """Its device code went through nvlink, which writes no PTX."""

    def without_stubs(self) -> Self:
        return replace(self, modules=tuple(m for m in self.modules if not m.is_stub))

    @property
    def cubin(self) -> list[Arch]:
        return sorted({arch for module in self.modules for arch in module.cubin})

    @property
    def ptx(self) -> list[Arch]:
        return sorted({arch for module in self.modules for arch in module.ptx})


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a wheel says about itself. A bare library says nothing."""

    name: str | None = None
    version: str | None = None
    tags: tuple[str, ...] = ()
    torch: str | None = None
    """The torch that it was built against, or else the versions that it asks for."""
    cuda: str | None = None
    bundled: tuple[str, ...] = ()
    has_recipe: bool = False


@dataclass(frozen=True, kw_only=True)
class Report:
    file: str
    metadata: Metadata = field(default_factory=Metadata)
    binaries: tuple[Binary, ...] = ()

    @property
    def cubin(self) -> list[Arch]:
        return sorted({arch for binary in self.binaries for arch in binary.cubin})

    @property
    def ptx(self) -> list[Arch]:
        return sorted({arch for binary in self.binaries for arch in binary.ptx})

    def without_stubs(self) -> Self:
        """A wheel with only stubs keeps them: they still show what nvcc was told."""
        binaries = tuple(binary.without_stubs() for binary in self.binaries)
        return replace(self, binaries=binaries) if any(b.modules for b in binaries) else self

    @property
    def cuda(self) -> str | None:
        return self.metadata.cuda or newest(binary.cuda for binary in self.binaries)

    @property
    def glibc(self) -> str | None:
        return newest(binary.glibc for binary in self.binaries)

    @property
    def glibcxx(self) -> str | None:
        return newest(binary.glibcxx for binary in self.binaries)

    @property
    def cxxabi(self) -> str | None:
        return newest(binary.cxxabi for binary in self.binaries)

    @property
    def abi(self) -> Abi | None:
        """The std::string of the code that talks to torch, which is the one that must match."""
        known = [binary for binary in self.binaries if binary.abi]
        with_torch = [binary for binary in known if "libc10.so" in binary.needs]
        return next((binary.abi for binary in with_torch or known), None)

    @property
    def platforms(self) -> list[str]:
        return sorted({binary.platform for binary in self.binaries if binary.platform})

    @property
    def needs(self) -> list[str]:
        """The libraries that must come from outside."""
        inside = {binary.name.rpartition("/")[2] for binary in self.binaries}
        return sorted({name for binary in self.binaries for name in binary.needs} - inside)
