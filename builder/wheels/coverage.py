"""Which GPU can run which device code."""

from collections.abc import Iterable

from builder.model.arch import Arch
from builder.wheels.report import Module

# Jetson chips take only their own machine code, and no other chip takes theirs.
_JETSON = {(3, 2), (5, 3), (6, 2), (7, 2), (8, 7), (10, 1)}


def cubin_runs(code: Arch, gpu: Arch) -> bool:
    made_for, chip = (code.major, code.minor), (gpu.major, gpu.minor)
    if made_for == chip:
        return True
    if code.suffix == "a" or made_for in _JETSON or chip in _JETSON:
        return False
    return code.major == gpu.major and code.minor < gpu.minor


def ptx_runs(code: Arch, gpu: Arch) -> bool:
    """Plain PTX serves every later GPU; `a` and `f` PTX reach no further than their cubins."""
    if code.suffix:
        return cubin_runs(code, gpu)
    return (code.major, code.minor) <= (gpu.major, gpu.minor)


def runs_natively(module: Module, gpu: Arch) -> bool:
    return any(cubin_runs(code, gpu) for code in module.cubin)


def runs_through_ptx(module: Module, gpu: Arch) -> bool:
    return any(ptx_runs(code, gpu) for code in module.ptx)


def arch_names(archs: Iterable[Arch]) -> str:
    return " ".join(arch.name for arch in sorted(archs)) or "none"


def describe_code(cubin: Iterable[Arch], ptx: Iterable[Arch]) -> str:
    return f"cubin {arch_names(cubin)}, PTX {arch_names(ptx)}"
