"""Where each part of an entry's toolchain comes from, and the packages to ask for."""

from dataclasses import dataclass

from packaging.version import Version

from builder.compat.combination import combination_of
from builder.compat.cudnn import cudnn_to_lock
from builder.errors import InputError
from builder.facts.systems import base_cudnn, base_images
from builder.facts.toolkits import DEFAULT_SUITE, conda_offers, debian_suite
from builder.facts.versions import same
from builder.model.entry import NONE, Entry
from builder.model.lock import CudaOrigin, GccOrigin
from builder.recipes.recipe import Recipe

TOOLS = (
    *("python=3.12", "micromamba>=2", "ccache>=4.11", "make", "git", "patchelf"),
    *("auditwheel>=6.5", "python-installer", "less", "nano"),
)
OLD_RUNTIME = "libstdcxx-ng=7.5"
"""The libstdc++ to link against. Its symbols fit manylinux_2_28, the tag of torch's own wheels."""


@dataclass(frozen=True, kw_only=True)
class Origins:
    cuda: CudaOrigin
    gcc: GccOrigin
    """`system` is only a preference: locking falls back to conda if the version is not offered."""
    suite: str | None


def origins_of(entry: Entry) -> Origins:
    """Decide where the entry's CUDA and gcc come from, and on which Debian suite."""
    cuda = _cuda_origin(entry)
    # The system's libraries go best with the system's compiler.
    gcc: GccOrigin = "system" if entry.base or entry.apt or cuda == "debian" else "conda"
    suite = debian_suite(entry.cuda or "") if cuda == "debian" else DEFAULT_SUITE
    return Origins(cuda=cuda, gcc=gcc, suite=None if entry.base else suite)


def _cuda_origin(entry: Entry) -> CudaOrigin:
    if not entry.uses_cuda:
        return "none"
    if entry.cuda_installer:
        return "runfile"
    if entry.base:
        return "base"
    if conda_offers(entry.cuda or ""):
        return "conda"
    if debian_suite(entry.cuda or ""):
        return "debian"
    example = "".join(f", such as {image}" for image in list(base_images(entry.cuda or ""))[:1])
    raise InputError(
        f"{entry.origin.at('cuda')}: {entry.name}: no package source offers CUDA {entry.cuda}.",
        f"Name a `base` that holds it{example}, or give NVIDIA's runfile as `cuda_installer`.",
        cause="package-unavailable",
    )


def system_packages(entry: Entry, recipe: Recipe, origins: Origins) -> list[str]:
    """List the distribution packages to install, apart from the compiler."""
    for_cuda = {"debian": ["nvidia-cuda-toolkit"], "runfile": ["perl", "libxml2"]}
    return sorted({*entry.apt, *recipe.apt, *for_cuda.get(origins.cuda, [])})


def gcc_series(entry: Entry) -> str:
    """Return gcc's version as package names have it: `11`, or `4.9` before gcc 5."""
    release = Version(entry.gcc or "").release
    return ".".join(map(str, release[: 2 if release[0] < 5 else 1]))


def sysroot(entry: Entry, glibc: str) -> str:
    """Return the glibc version to compile against. An nvcc before 12 fails on newer C headers."""
    modern = not entry.uses_cuda or Version(entry.cuda or "").major >= 12
    return "2.28" if modern and Version(glibc) >= Version("2.28") else "2.17"


def wanted_cudnn(entry: Entry) -> str:
    """Return the entry's `cudnn`, narrowed to a minor version if its archs need that."""
    return cudnn_to_lock(combination_of(entry))


def compiler_specs(
    entry: Entry, recipe: Recipe, origins: Origins, *, glibc: str, has_cudnn: bool
) -> list[str]:
    """List the conda specs of the compilers and CUDA libraries that the image lacks."""
    specs = list(recipe.conda)
    if origins.gcc == "conda":
        specs += [f"gxx_impl_linux-64={entry.gcc}", f"sysroot_linux-64={sysroot(entry, glibc)}"]
    if origins.cuda == "conda":
        specs += ["cuda-nvcc-impl", "cuda-cudart-dev", "cuda-cuobjdump"]
    cudnn = wanted_cudnn(entry)
    in_tag = base_cudnn(entry.base) or cudnn
    needs_cudnn = cudnn != NONE and not (has_cudnn and same(in_tag, cudnn))
    if needs_cudnn:
        specs.append(f"cudnn={cudnn}")
    if origins.cuda == "conda" or needs_cudnn:
        specs.append("cuda-version={}.{}".format(*Version(entry.cuda or "").release, 0))
    return sorted(set(specs))
