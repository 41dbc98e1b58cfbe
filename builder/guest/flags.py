"""Parses and rewrites a compiler's command line."""

import re
import shlex
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

_ARCH = {"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code"}
# These modes produce no device code, or take exactly one arch.
_KEEPS_ITS_ARCH = {
    *("-E", "--preprocess", "-M", "-MM", "--generate-dependencies", "-ptx", "--ptx", "-cubin"),
    *("--cubin", "-optix-ir", "--optix-ir", "-V", "--version", "-h", "--help", "--list-gpu-arch"),
    "--list-gpu-code",
}
# The argument after one of these belongs to another tool.
_FORWARDS = {"-Xcompiler", "--compiler-options", "-Xptxas", "-Xlinker", "-Xnvlink", "-Xcudafe"}
_CCACHE_SPELLINGS = {
    "--generate-dependencies-with-compile": ["-MD"],
    "--generate-nonsystem-dependencies-with-compile": ["-MD"],
    "-MMD": ["-MD"],
    "--dependency-output": ["-MF"],
    "--output-file": ["-o"],
    "--compile": ["-c"],
    "-dc": ["-c", "-rdc=true"],
    "--device-c": ["-c", "-rdc=true"],
}
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu")
_CONDA_BUILD_MAP = "-fdebug-prefix-map=/home/conda/feedstock_root/"
_PYTHON_HEADERS = re.compile(r"(?<=/opt/python/include/python)\d\.\d+[a-z]*")


def take(arguments: Sequence[str], names: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the arguments without the options in `names`, and those options as `name=value`."""
    rest, taken = [], []
    remaining = iter(arguments)
    for arg in remaining:
        name, equals, _ = arg.partition("=")
        if arg in _FORWARDS:
            rest += [arg, next(remaining, "")]
        elif name in names:
            taken.append(arg if equals else f"{arg}={next(remaining, '')}")
        else:
            rest.append(arg)
    return rest, taken


def value(arguments: Sequence[str], name: str) -> str | None:
    """Return the last value given for the option `name`, or None."""
    taken = take(arguments, {name})[1]
    return taken[-1].partition("=")[2] if taken else None


def own_options(arguments: Sequence[str]) -> set[str]:
    """Return the arguments for the compiler itself, not those that it forwards to other tools."""
    return {arg for before, arg in pairwise(["", *arguments]) if before not in _FORWARDS}


def source(arguments: Sequence[str]) -> str | None:
    """Return the source file if the call compiles exactly one file to an object, or else None."""
    files = [arg for arg in arguments if arg.endswith(SOURCE_SUFFIXES) and not arg.startswith("-")]
    return files[0] if "-c" in arguments and len(files) == 1 else None


def gencodes(archs: Sequence[str]) -> list[str]:
    """Return nvcc's `-gencode` flags for archs such as `8.6` and `9.0+PTX`."""
    flags = []
    for arch in archs:
        number = arch.removesuffix("+PTX").replace(".", "")
        virtual = "20" if number == "21" else number
        flags.append(f"-gencode=arch=compute_{virtual},code=sm_{number}")
        if arch.endswith("+PTX"):
            flags.append(f"-gencode=arch=compute_{virtual},code=compute_{virtual}")
    return flags


def _with_variants(wanted: Sequence[str], own: Collection[str]) -> list[str]:
    """Add the package's `a` and `f` variants of the wanted archs, as machine code.

    `own` holds the package's targets, such as `90` and `90a`.
    """
    flags = []
    for flag in wanted:
        cubin = re.search(r"code=sm_((\d+)[af]?)$", flag)
        if not cubin:
            flags.append(flag)
            continue
        target, number = cubin.groups()
        variants = [name for name in (f"{number}a", f"{number}f") if name in own]
        # A file that names the variant alone may compile for nothing else, and nvcc refuses a
        # family target beside the plain one.
        drop_plain = f"{number}f" in variants or (variants and number not in own)
        if not (target == number and drop_plain):
            flags.append(flag)
        flags += [f"-gencode=arch=compute_{name},code=sm_{name}" for name in variants]
    return list(dict.fromkeys(flags))


def force_archs(arguments: Sequence[str], archs: Sequence[str]) -> tuple[list[str], list[str]]:
    """Rewrite an nvcc call to compile for exactly `archs`.

    Returns the new arguments, and those of the package's arch flags that named other archs. The
    package keeps its variant of an arch in the list, such as `90a` for 9.0.
    """
    rest, taken = take(arguments, _ARCH)
    if own_options(rest) & _KEEPS_ITS_ARCH:
        return list(arguments), []
    # Plain PTX does not show that a file compiles to plain machine code.
    compiled = re.sub(r"\S*code=compute_\d+(?!\S)", "", " ".join(taken))
    wanted = _with_variants(gencodes(archs), re.findall(r"(?:sm|compute)_(\w+)", compiled))
    targets = set(re.findall(r"(?:sm|compute)_\w+", " ".join(wanted)))
    foreign = [
        flag
        for flag in taken
        if not set(re.findall(r"(?:sm|compute)_\w+", flag) or [flag]) <= targets
    ]
    return [*rest, *wanted], foreign


def plain_nvcc(arguments: Sequence[str]) -> list[str]:
    """Expand nvcc's response files, and respell its options in the form that ccache knows."""
    expanded = []
    remaining = iter(arguments)
    for arg in remaining:
        name, equals, rest = arg.partition("=")
        if name in ("--options-file", "-optf"):
            for file in (rest if equals else next(remaining, "")).split(","):
                expanded += plain_nvcc(shlex.split(Path(file).read_text()))
        elif arg in _FORWARDS:
            expanded += [arg, next(remaining, "")]
        elif name in _CCACHE_SPELLINGS:
            expanded += _CCACHE_SPELLINGS[name] + ([rest] if equals else [])
        else:
            expanded.append(arg)
    return expanded


def for_any_python(arguments: Sequence[str]) -> list[str]:
    """Remove the Python version from include paths, and the folder that Python was built in.

    Builds for different Pythons then share the objects that never include Python.h. conda's
    `compiler_compat` linker is removed too: it cannot read newer debug sections.
    """
    kept: list[str] = []
    for arg in arguments:
        if arg.endswith("/compiler_compat"):
            if kept and kept[-1] == "-B":
                kept.pop()
        elif arg != "-Wl,--sysroot=/" and not arg.startswith(_CONDA_BUILD_MAP):
            kept.append(_PYTHON_HEADERS.sub("", arg))
    return kept


def writing_to(arguments: Sequence[str], output: str) -> list[str]:
    """Return the arguments with the object redirected to `output`, and any `-MF` file beside it."""
    rest, _ = take(arguments, {"-o"})
    rest, dependencies = take(rest, {"-MF"})
    return [*rest, "-o", output, *(["-MF", f"{output}.d"] if dependencies else [])]
