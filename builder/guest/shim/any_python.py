"""Compiles a file without Python's headers, so that one object serves every Python.

torch's headers include Python's and pybind11's, whether or not a file uses them. With stand-ins in
their place, a file that does use them fails to compile, and is then compiled as usual.
"""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from builder.guest import flags
from builder.guest.places import COMPILERS

_STAND_INS = Path(__file__).with_name("no_python")
_HEADERS = "/opt/python/include/python"
_PLAINLY_USES_PYTHON = re.compile(rb"PYBIND11_MODULE|\bpy::|\bPyObject\b")
# An object for link-time optimisation hides its symbols.
_NEEDS_PYTHON = re.compile(rb"(?m)\s(_?Py[A-Z_]\w*|__gnu_lto_slim)$")


def without_python(arguments: Sequence[str], folder: str) -> list[str] | None:
    """Return the arguments with the stand-ins, or None if that is not worth a try."""
    source = Path(folder, flags.source(arguments) or "")
    if not any(_HEADERS in arg for arg in arguments) or not source.is_file():
        return None
    if _PLAINLY_USES_PYTHON.search(source.read_bytes()):
        return None
    hidden = [arg.replace(_HEADERS, "/nonexistent") for arg in arguments]
    # C would guess the type of a function that only the real header's includes declare.
    strict = ["-Werror=implicit-function-declaration"] if source.suffix == ".c" else []
    return [f"-I{_STAND_INS}", *hidden, *strict]


def is_free_of_python(output: Path) -> bool:
    """Return whether an object has none of Python's symbols, which a file can declare itself."""
    nm = shutil.which("nm", path=f"{COMPILERS}/bin") or "nm"
    listed = subprocess.run([nm, output], capture_output=True)
    return listed.returncode == 0 and not _NEEDS_PYTHON.search(listed.stdout)
