"""Chooses the packages of an entry's toolchain."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from packaging.version import Version

from builder.errors import InputError
from builder.facts.versions import same
from builder.fetch.context import Context
from builder.fetch.parallel import at_once
from builder.lock import base, base_packages
from builder.lock.origins import (
    OLD_RUNTIME,
    TOOLS,
    Origins,
    compiler_specs,
    gcc_series,
    origins_of,
    sysroot,
    system_packages,
    wanted_cudnn,
)
from builder.lock.source import lock_source
from builder.model.entry import Entry
from builder.model.lock import Artifact, ToolchainLock
from builder.recipes.recipe import Recipe
from builder.runtime.protocol import Runtime
from builder.solve.conda import packages as conda
from builder.solve.debian import packages as debian

_SECOND_CUDA = re.compile(r"cudatoolkit|cuda-(?!version)|libcu(?!dnn|rl)|libnv")


def _refuse(entry: Entry, problem: str, fix: str, cause: str) -> InputError:
    return InputError(f"{entry.origin.at('base')}: {entry.name}: {problem}", fix, cause=cause)


def _check_base(entry: Entry, origins: Origins, found: base.Survey) -> None:
    if found.machine != "x86_64" or not found.glibc:
        problem = f"{entry.base} is not an x86-64 image with glibc and a shell."
        raise _refuse(entry, problem, "Use a Debian, Ubuntu or Red Hat image.", "bad-input")
    if origins.cuda != "base":
        return
    if not found.cuda:
        fix = "Use its `devel` tag, add `cuda_installer`, or leave `base` out."
        raise _refuse(entry, f"{entry.base} has no nvcc.", fix, "cuda-not-found")
    if Version(found.cuda).release != Version(entry.cuda or "").release[:2]:
        problem = f"{entry.base} holds CUDA {found.cuda}, not {entry.cuda}."
        raise _refuse(entry, problem, f"Set cuda: {found.cuda}.", "cuda-mismatch")


def _is_release(version: str, wanted: str) -> bool:
    return f"{version}.".startswith(f"{wanted}.")


def _on_image(
    context: Context, runtime: Runtime, entry: Entry, packages: list[str], inputs: str
) -> tuple[ToolchainLock, bool]:
    """Lock a base image and its added packages. Also return whether it has the entry's cuDNN."""
    origins = origins_of(entry)
    pinned = base.pin(runtime, entry.base or "", context.notify)
    image = base.ensure(runtime, pinned, context.notify)
    found = base.survey(runtime, image, gcc_series(entry))
    _check_base(entry, origins, found)
    has_gcc = any(_is_release(version, entry.gcc or "") for version in found.gccs.split())
    gcc = gcc_series(entry) if origins.gcc == "system" and not has_gcc else ""
    system: tuple[Artifact, ...] = ()
    if packages or gcc:
        system, added = base_packages.choose(runtime, context.store, image, packages, gcc=gcc)
        has_gcc = has_gcc or added
    lock = ToolchainLock(
        inputs=inputs,
        image=pinned,
        suite=origins.suite,
        glibc=found.glibc,
        cuda_from=origins.cuda,
        gcc_from="system" if has_gcc else "conda",
        system=system,
    )
    has_cudnn = bool(found.cudnn) and same(wanted_cudnn(entry), found.cudnn)
    return lock, origins.cuda == "base" and has_cudnn


def _on_debian(context: Context, entry: Entry, packages: list[str], inputs: str) -> ToolchainLock:
    """Lock the packages of a Debian root that is bootstrapped, with no base image."""
    origins = origins_of(entry)
    suite, compiler = origins.suite or "", f"g++-{gcc_series(entry)}"
    root = debian.resolve_root(context, suite)
    # A version with a minor number asks for more than a distribution's package promises.
    preferred = origins.gcc == "system" and entry.gcc == gcc_series(entry)
    has_gcc = preferred and debian.offers(context, suite, compiler)
    wanted = [*packages, compiler] if has_gcc else packages
    libc = next(package for package in root if package.name == "libc6")
    return ToolchainLock(
        inputs=inputs,
        suite=suite,
        glibc=libc.version.partition("-")[0],
        cuda_from=origins.cuda,
        gcc_from="system" if has_gcc else "conda",
        root=root,
        system=debian.resolve(context, suite, wanted, installed=root),
    )


def choose_toolchain(
    context: Context,
    runtime: Callable[[], Runtime],
    entry: Entry,
    recipe: Recipe,
    inputs: str,
    others: Iterable[ToolchainLock],
) -> ToolchainLock:
    """Choose every package but Python. The tools of `others` are reused, to share their layer."""
    origins = origins_of(entry)
    packages = system_packages(entry, recipe, origins)
    has_cudnn = False
    if entry.base:
        lock, has_cudnn = _on_image(context, runtime(), entry, packages, inputs)
    else:
        lock = _on_debian(context, entry, packages, inputs)

    origins = replace(origins, gcc=lock.gcc_from)
    specs = compiler_specs(entry, recipe, origins, glibc=lock.glibc, has_cudnn=has_cudnn)
    glibc = sysroot(entry, lock.glibc) if lock.gcc_from == "conda" else lock.glibc
    tools = next((other.tools for other in others if other.glibc == lock.glibc), ())
    needs_old_runtime = lock.gcc_from == "conda" and Version(entry.gcc or "").major > 7
    if specs or not tools:
        # Each solve would otherwise wait for a dead mirror in its turn.
        conda.fetch_indexes(context)
    compilers, runtimes, new_tools = at_once(
        partial(conda.solve, context, specs, glibc),
        partial(conda.solve, context, [OLD_RUNTIME] if needs_old_runtime else [], lock.glibc),
        partial(conda.solve, context, [] if tools else TOOLS, lock.glibc),
    )
    if origins.cuda != "conda":
        compilers = tuple(each for each in compilers if not _SECOND_CUDA.match(each.name))
    old_runtime = tuple(each for each in runtimes if each.name == "libstdcxx-ng")
    installer = entry.cuda_installer if origins.cuda == "runfile" else None
    return lock.model_copy(
        update={
            "tools": tools or new_tools,
            "installer": lock_source(context, installer).files[0] if installer else None,
            "compilers": compilers,
            "old_runtime": old_runtime,
        }
    )


def choose_python(context: Context, entry: Entry, glibc: str) -> tuple[Artifact, ...]:
    """Choose the conda packages of the entry's Python."""
    # With the build named, the solver cannot offer PyPy or a free-threaded Python instead.
    specs = [f"python={entry.python}"]
    if (python := Version(entry.python or "")) >= Version("3.7"):
        series = "".join(map(str, python.release[:2]))
        specs.append(f"python_abi * *_cp{series}{'m' if series == '37' else ''}")
    if python < Version("3.9"):
        # Its Python.h includes crypt.h, which conda's C library for glibc 2.28 lacks.
        specs.append("libxcrypt")
    return conda.solve(context, specs, glibc)
