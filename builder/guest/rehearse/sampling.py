"""Chooses the few files that a rehearsal compiles, from the commands of the whole build."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.guest import flags, recording
from builder.guest.places import CUDA, SHIMS

_COMPILERS = {"gcc", "cc", "g++", "c++", "nvcc"}
_LANGUAGES = {".c": "C", ".cu": "CUDA"}
_TARGET = re.compile(r"CMakeFiles/([^/]+)\.dir/")
# FindCUDA, which PyTorch used up to 1.10, compiles each file through a cmake script.
_SCRIPT_OUTPUT = "generated_file:STRING="
_SCRIPT_SOURCE = re.compile(r'^set\(source_file "([^"]+)"', re.M)
# Headers of these differ most between the versions that a toolchain can hold.
# CUB and CUTLASS are left out, since a file that includes one can take minutes.
_VENDORS = re.compile(rb'(?m)^\s*#\s*include\s*[<"][^>"]*?\b(cudnn|nccl|thrust|cusparse)\b')
# A shorter file is often a stub, which shows nothing.
_MIN_BYTES = 2000
# These macros repeat a template for many types, so a short file with them can take minutes.
_REPEATS = re.compile(rb"AT_DISPATCH_|AT_FORALL_|INSTANTIATE")
_BYTES_PER_REPEAT = 20_000
_MAX_LIBRARIES = 12
_LARGE_LIBRARY = 100


@dataclass(frozen=True)
class Call:
    """A command that compiles one file."""

    command: tuple[str, ...]
    folder: Path
    source: Path
    output: str
    library: str
    environment: Mapping[str, str]

    @property
    def language(self) -> str:
        if Path(self.command[0]).name == "nvcc":
            return "CUDA"
        return _LANGUAGES.get(self.source.suffix, "C++")

    @property
    def real_environment(self) -> dict[str, str]:
        """The variables with which the call compiles, and is not only recorded."""
        return {name: text for name, text in self.environment.items() if name != recording.VARIABLE}

    def writing_to(self, output: Path) -> list[str]:
        """Return the command with its object redirected to `output`."""
        if Path(self.command[0]).name in _COMPILERS:
            return flags.writing_to(self.command, str(output))
        return [
            f"{_SCRIPT_OUTPUT}{output}" if arg.startswith(_SCRIPT_OUTPUT) else arg
            for arg in self.command
        ]


def _call(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Call | None:
    """Parse a command that runs a compiler or a FindCUDA script. Returns None for any other."""
    # A launcher such as ccache can come before the compiler.
    start = next((n for n, arg in enumerate(command[:2]) if Path(arg).name in _COMPILERS), None)
    if start is not None:
        command = command[start:]
        source, output = flags.source(command), flags.value(command, "-o")
    else:
        outputs = [arg for arg in command if arg.startswith(_SCRIPT_OUTPUT)]
        script = flags.value(command, "-P")
        if not outputs or not script:
            return None
        named = _SCRIPT_SOURCE.search((folder / script).read_text(errors="replace"))
        source, output = named and named[1], outputs[0].removeprefix(_SCRIPT_OUTPUT)
    if not source or not output:
        return None
    target = _TARGET.search(output)
    library = target[1] if target else ""
    return Call(tuple(command), folder, folder / source, output, library, environment)


def calls_in(lines: Iterable[str], folder: Path, environment: Mapping[str, str]) -> list[Call]:
    """Return the compiler calls among the shell commands that ninja or make lists."""
    calls = []
    for line in lines:
        if " -c " not in line and _SCRIPT_OUTPUT not in line:
            continue
        here = folder
        for part in line.split(" && "):
            try:
                command = shlex.split(part)
            except ValueError:
                break
            if len(command) == 2 and command[0] == "cd":
                here = here / command[1]
            elif call := _call(command, here, environment):
                calls.append(call)
                break
    return calls


def recorded_call(
    compiler: str, arguments: Sequence[str], folder: str, environment: Mapping[str, str]
) -> Call | None:
    """Return the `Call` for a compile that the dry pass of a setuptools build recorded."""
    program = CUDA / "bin/nvcc" if compiler == "nvcc" else SHIMS / compiler
    return _call([str(program), *arguments], Path(folder), environment)


def _smallest(calls: Iterable[Call]) -> list[Call]:
    """Sort the calls: real files from the smallest up, then stubs, then files not yet generated."""

    def rank(call: Call) -> tuple[int, int, str]:
        if not call.source.exists():
            return 2, 0, call.output
        text = call.source.read_bytes()
        if len(text) < _MIN_BYTES:
            return 1, -len(text), call.output
        return 0, len(text) + _BYTES_PER_REPEAT * len(_REPEATS.findall(text)), call.output

    return sorted(calls, key=rank)


def choose(calls: Sequence[Call]) -> list[Call]:
    """Choose files for each language of each library, and for each NVIDIA library included."""
    by_library: dict[tuple[str, str], list[Call]] = defaultdict(list)
    by_vendor: dict[tuple[bytes, str], list[Call]] = defaultdict(list)
    for call in calls:
        by_library[call.library, call.language].append(call)
        text = call.source.read_bytes() if call.source.is_file() else b""
        for vendor in sorted(set(_VENDORS.findall(text))):
            by_vendor[vendor, call.language].append(call)
    chosen: list[Call] = []
    for group in by_vendor.values():
        if not any(call in chosen for call in group):
            chosen.append(_smallest(group)[0])
    groups = sorted(by_library.values(), key=len, reverse=True)
    for rank, group in enumerate(groups):
        new_language = all(call.language != group[0].language for call in chosen)
        if rank < _MAX_LIBRARIES or new_language:
            wanted = 2 if len(group) >= _LARGE_LIBRARY else 1
            missing = wanted - sum(call in chosen for call in group)
            chosen += [call for call in _smallest(group) if call not in chosen][: max(missing, 0)]
    return chosen
