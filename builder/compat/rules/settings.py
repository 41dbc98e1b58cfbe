"""Rules on `env` and `ignore_checks`. Each knows its own fix, and none refuses."""

import difflib
from collections.abc import Iterator
from typing import Any

from builder.compat.combination import Combination, is_on
from builder.compat.problem import CAUSES, Problem
from builder.compat.versions import older
from builder.model.arch import Arch
from builder.model.entry import NONE, Entry

_ARCH_VARIABLES = ("CUDA_ARCH_LIST", "TORCH_CUDA_ARCH", "TORCH_ARCH_LIST", "TORCH_CUDA_ARCH_LIST")


def _warning(cause: str, field: str, message: str, fix: str, **changes: Any) -> Problem:
    return Problem(
        severity="warning", cause=cause, field=field, message=message, fix=fix, changes=changes
    )


def setting_problems(entry: Entry, c: Combination) -> Iterator[Problem]:
    yield from _unknown_checks(entry)
    if not c.uses_cuda:
        return
    for name in _ARCH_VARIABLES:
        if name in entry.env:
            message = f"{name} under env does not choose the wheel's archs."
            fix = "Remove it and list them under arch, which becomes TORCH_CUDA_ARCH_LIST."
            yield _warning("arch-list-ignored", "env", message, fix, env={name: None})
    if not c.compiles_torch:
        return
    if "CUDA" in c.off:
        message = f"env turns CUDA off, but the entry asks for CUDA {c.cuda}."
        fix = "Use cuda: none for a CPU build, or remove that variable."
        yield _warning("built-without-cuda", "env", message, fix, cuda=NONE)
    yield from _nccl(entry, c)


def missing_cudnn(entry: Entry, c: Combination) -> Iterator[Problem]:
    """A torch must not come out without cuDNN unannounced."""
    wanted = c.compiles_torch and c.uses_cuda and "CUDNN" not in c.off
    if wanted and c.cudnn == NONE and "cudnn" in entry.defaulted:
        message = (
            f"No cuDNN suits torch {c.torch}, CUDA {c.cuda} and these archs together, "
            "so torch is built without it and convolutions are slower."
        )
        fix = "Use cudnn: none to accept that."
        yield _warning("cudnn-not-found", "cudnn", message, fix, cudnn=NONE)


def _nccl(entry: Entry, c: Combination) -> Iterator[Problem]:
    if {"NCCL", "DISTRIBUTED"} & c.off or is_on(entry.env, "USE_SYSTEM_NCCL"):
        return
    if older(c.cuda, "9.0"):
        name, value = ("NO_DISTRIBUTED", "1") if older(c.torch, "1.1") else ("USE_NCCL", "0")
        message = f"With CUDA {c.cuda}, torch's copy of NCCL can fail to link (nvlink fatal)."
        fix = f"Use env: {{{name}: {value}}}, or a newer CUDA if the GPU and the driver allow it."
        yield _warning("nccl-build", "cuda", message, fix, env={name: value})
    elif is_on(entry.env, "USE_NCCL") and min(c.arch) < Arch(3, 5):
        message = f"NCCL uses instructions that arch {min(c.arch).name} lacks."
        fix = "Use env: {USE_NCCL: 0}; only training on several GPUs needs NCCL."
        yield _warning("nccl-build", "env", message, fix, env={"USE_NCCL": "0"})


def _unknown_checks(entry: Entry) -> Iterator[Problem]:
    kept = [cause for cause in entry.ignore_checks if cause in CAUSES]
    for cause in entry.ignore_checks:
        if cause not in CAUSES:
            close = difflib.get_close_matches(cause, CAUSES, n=1)
            fix = f"Did you mean {close[0]}?" if close else "Remove it."
            message = f"ignore_checks names {cause!r}, which no check reports."
            yield _warning("unknown-check", "ignore_checks", message, fix, ignore_checks=kept)
