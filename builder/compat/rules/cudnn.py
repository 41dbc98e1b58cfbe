"""Rules on cuDNN: against CUDA, torch and the archs."""

from collections.abc import Iterator
from functools import cache

from builder.compat.combination import Combination, Finding
from builder.compat.releases import is_known, is_newer_than_data, nearest_release
from builder.compat.rules.arch import names
from builder.compat.rules.conflicts import conflicts
from builder.compat.systems import base_cudnn
from builder.compat.tables import table
from builder.compat.toolkits import toolkit
from builder.compat.versions import numbers, older, within
from builder.model.arch import Arch


def cudnn_findings(c: Combination) -> Iterator[Finding]:
    """Depends on `torch`, `cuda`, `base`, `arch` and `cudnn`."""
    if not c.uses_cuda or not numbers(c.cudnn) or "CUDNN" in c.off:
        return
    yield from _release(c.cudnn, c.cuda, c.arch, base_cudnn(c.base))
    if c.compiles_torch:
        yield from list(conflicts(c, "cudnn")) or _torch(c)


def made_for(cudnn: str, cuda: str) -> bool:
    """False when this cuDNN is known, and none of its releases was made for the toolkit."""
    rows = _rows(cudnn)
    return not rows or any(within(cuda, row["cuda"]) for row in rows)


def _rows(cudnn: str) -> list[dict[str, str]]:
    return [row for row in table("cudnn", "releases") if within(cudnn, row["cudnn"])]


@cache
def _release(
    cudnn: str, cuda: str, archs: tuple[Arch, ...], in_base: str | None
) -> tuple[Finding, ...]:
    if not _rows(cudnn):
        message = f"cuDNN {cudnn} is newer than torchbuild's data."
        return (Finding("warning", "newer-than-data", "cudnn", message),)
    rows = [row for row in _rows(cudnn) if within(cuda, row["cuda"])]
    if not rows:
        message = f"No cuDNN {cudnn} was made for CUDA {cuda}; it would fail to initialise."
        return (
            Finding("error" if toolkit(cuda) else "warning", "cudnn-version", "cudnn", message),
        )
    # A bare major gets its newest release from a package source, and an unknown one in an image.
    lowest = Arch.parse(rows[0 if in_base == cudnn else -1]["sm"])
    if low := [arch for arch in archs if arch < lowest]:
        message = f"cuDNN {cudnn} runs on arch {lowest} and up, not {names(low)}."
        return (Finding("warning", "cudnn-version", "cudnn", message),)
    return ()


def _torch(c: Combination) -> Iterator[Finding]:
    release = nearest_release(c.torch)
    span = release.cudnn
    if older(c.cudnn, span.low):
        message = f"torch {c.torch} needs cuDNN {span.low} or newer, not {c.cudnn}."
        severity = c.source_severity(span.verified and is_known(c.torch))
        yield Finding(severity, "cudnn-version", "cudnn", message)
    elif older(c.cudnn, release.cudnn_advised):
        message = f"torch {c.torch} asks for cuDNN {release.cudnn_advised} or newer, not {c.cudnn}."
        yield Finding("warning", "cudnn-version", "cudnn", message)
    elif older(span.high, c.cudnn) and not is_newer_than_data(c.torch):
        message = f"torch {c.torch} works with cuDNN up to {span.high}, not {c.cudnn}."
        yield Finding(c.source_severity(is_known(c.torch)), "cudnn-version", "cudnn", message)
