"""Compiles a batch of files to one object: `run.py batch.compiler COMPILER ARGUMENT...`.

The source among the arguments lists the batch. ccache runs this in the compiler's place, so the
checks and the splitting below cost nothing once the object is cached.
"""

import gc
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.guest import depfiles, flags
from builder.guest.batch import calls, interference, options, preprocessed
from builder.guest.batch.interference import Member
from builder.guest.machine_faults import is_machine_fault, without_colour
from builder.guest.places import COMPILERS, SCRATCH
from builder.guest.slots import short_hash

_MACRO_CHANGE = re.compile(r"^\s*#\s*(?:define|undef)\s+(\w+)", re.MULTILINE)
_FOR_COMPARING = ("-w", "-ftrack-macro-expansion=0", f"-D__COUNTER__={interference.COUNTER}")
_UNIT = "torchbuild_unit_"
_ERROR = re.compile(r"\berror\b[^:\n]*:")


class FailedError(Exception):
    """A failure that splitting the batch cannot fix."""

    def __init__(self, code: int, output: str) -> None:
        self.code, self.output = code, output


@dataclass(frozen=True)
class Split:
    """The members that prevent a translation unit from compiling, with the reason for each."""

    reasons: dict[Member, str]
    may_join_others: bool = False


def _read(path: str) -> str:
    return Path(path).read_text(encoding="latin-1")


def unit_text(members: Sequence[Member]) -> str:
    """Return a source that includes each member, and after each restores the macros it changed."""
    # gcc gives this warning only for a file that is included.
    is_c = members[0].source.endswith(".c")
    lines = [] if is_c else ['#pragma GCC diagnostic ignored "-Wsubobject-linkage"']
    for member in members:
        files = [text.path for text in member.view.values() if text.is_source]
        contents = map(_read, filter(os.path.isfile, files))
        macros = sorted({name for content in contents for name in _MACRO_CHANGE.findall(content)})
        lines += [f'#pragma push_macro("{name}")' for name in macros]
        lines.append(f'#include "{member.source}"')
        lines += [f'#pragma pop_macro("{name}")' for name in macros]
    return "\n".join(lines) + "\n"


def blamed(output: str, members: Sequence[Member]) -> dict[Member, str]:
    """Return each member's first error in the output. An error belongs to the member named last."""
    found: dict[Member, str] = {}
    current = None
    for line in output.splitlines():
        if " note: " not in line:
            sources = ((each, text.path) for each in members for text in each.sources)
            named = (each for each, path in sources if each.source in line or path in line)
            current = next(named, current)
        if current and (error := _ERROR.search(line)):
            # Without the word "error", since the build goes on.
            found.setdefault(current, f"beside the others,{line[error.end() :]:.200}")
    return {member: found[member] for member in members if member in found}


class Batch:
    """Compiles source files in as few translation units as is safe, and joins the objects."""

    def __init__(self, compiler: str, arguments: Sequence[str], folder: Path) -> None:
        """`arguments` must name no source, output or dependency file."""
        self.compiler, self.arguments, self.folder = compiler, arguments, folder
        self.is_cuda = Path(compiler).name == "nvcc"
        self.objects: list[Path] = []

    def _run(self, command: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(command, capture_output=True, encoding="latin-1")
        # Splitting after these would make the wheel depend on the machine.
        if is_machine_fault(result.returncode, result.stderr):
            raise FailedError(calls.KILLED, result.stderr)
        return result

    def _preprocess(self, source: str) -> str | None:
        arguments = [arg for arg in self.arguments if arg != "-c"]
        if self.is_cuda:
            arguments = options.for_first_arch(arguments)
        extra = [f"-Xcompiler={arg}" if self.is_cuda else arg for arg in _FOR_COMPARING]
        result = self._run([self.compiler, *arguments, *extra, "-E", source])
        return None if result.returncode else result.stdout

    def _compile(self, source: str) -> subprocess.CompletedProcess[str]:
        output = self.folder / f"{len(self.objects)}.o"
        launcher = [COMPILERS / "repeatable-nvcc"] if self.is_cuda else []
        outputs = ["-o", str(output), "-MD", "-MF", f"{output}.d"]
        result = self._run([*launcher, self.compiler, *self.arguments, source, *outputs])
        if result.returncode == 0:
            self.objects.append(output)
            _show(result.stdout + result.stderr)
        return result

    def _compile_alone(self, source: str) -> None:
        result = self._compile(source)
        if result.returncode:
            raise FailedError(1, result.stdout + result.stderr)

    def _compile_unit(self, unit: str, members: Sequence[Member]) -> Split | None:
        output = self._preprocess(unit)
        added = preprocessed.read_unit(output or "", os.path.realpath(unit))
        if len(added) != len(members):
            return Split(dict.fromkeys(members, "the unit cannot be preprocessed"))
        if changed := interference.changed_by_macros(members, added):
            reasons = {each: f"it would read {path} differently" for each, path in changed.items()}
            return Split(reasons, may_join_others=True)
        result = self._compile(unit)
        if result.returncode == 0:
            return None
        errors = without_colour(result.stderr)
        return Split(blamed(errors, members) or dict.fromkeys(members, "the unit does not compile"))

    def _compile_together(self, members: Sequence[Member]) -> Split | None:
        """Compile the members as one unit. Returns None on success, or else how to split them."""
        sources = [member.source for member in members]
        if len(members) == 1:
            self._compile_alone(sources[0])
            return None
        # In the working directory, so that __FILE__ is spelled as on the command line.
        unit = Path(f"{_UNIT}{short_hash(sources, self.arguments)}{Path(sources[0]).suffix}")
        unit.write_text(unit_text(members), encoding="latin-1")
        try:
            split = self._compile_unit(str(unit), members)
        finally:
            unit.unlink()
        if split is None:
            _show(f"torchbuild: compiled as one: {' '.join(map(os.path.basename, sources))}\n")
        return split

    def compile(self, sources: Sequence[str]) -> None:
        """Compile all the sources, splitting each unit that fails until it compiles."""
        members = []
        for source in sources:
            # nvcc reads a file once for the host and once for each arch. Only one is compared.
            by_arch = self.is_cuda and "__CUDA_ARCH" in _read(source)
            if by_arch or (output := self._preprocess(source)) is None:
                self._compile_alone(source)
            else:
                members.append(Member(source, preprocessed.read(output)))
        pending = interference.arrange(members)
        while pending:
            unit = pending.pop(0)
            if (split := self._compile_together(unit)) is None:
                continue
            everyone = len(split.reasons) == len(unit)
            leaving = unit[len(unit) // 2 :] if everyone else list(split.reasons)
            for member in leaving:
                _show(f"torchbuild: {member.source} leaves its unit: {split.reasons[member]}\n")
            if split.may_join_others and not everyone:
                pending = interference.arrange(leaving, pending)
            else:
                pending.append(leaving)
            pending.insert(0, [member for member in unit if member not in leaving])

    def join(self, output: str) -> None:
        """Combine the objects into one, with `ld -r`."""
        asked = [f"{COMPILERS}/bin/gcc", "-print-prog-name=ld"]
        result = self._run([self._run(asked).stdout.strip(), "-r", "-o", output, *self.objects])
        if result.returncode:
            raise FailedError(1, result.stderr)

    def dependencies(self) -> list[str]:
        """Return every file that the compiles read, escaped for a dependency file."""
        texts = (_read(f"{each}.d") for each in self.objects)
        paths = (path for text in texts for path in depfiles.prerequisites(text))
        return [path for path in dict.fromkeys(paths) if _UNIT not in path]


def _show(text: str) -> None:
    """Write text that was decoded as Latin-1 to stderr, as the bytes that it came from."""
    sys.stderr.buffer.write(text.encode("latin-1", "replace"))


def main(compiler: str, arguments: list[str]) -> int:
    listing, output = flags.source(arguments), flags.value(arguments, "-o")
    assert listing and output
    sources = json.loads(_read(listing).splitlines()[-1].removeprefix("//"))
    SCRATCH.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        batch = Batch(compiler, options.without_files(arguments), Path(folder))
        try:
            batch.compile(sources)
            batch.join(output)
        except FailedError as failure:
            _show(failure.output)
            return failure.code
        if file := flags.value(arguments, "-MF"):
            target = flags.value(arguments, "-MT") or output
            rule = " \\\n ".join([f"{target}:", listing, *batch.dependencies()])
            Path(file).write_text(rule + "\n", encoding="latin-1")
    return 0


if __name__ == "__main__":
    # The scan makes millions of objects and no cycles.
    gc.disable()
    sys.exit(main(sys.argv[1], sys.argv[2:]))
