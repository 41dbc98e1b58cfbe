"""Calls the source's PEP 517 back end once, in place: `run.py build.call_backend [HOOK FOLDER]`.

A front end would first ask it for its requirements and metadata, which imports torch twice more.
The requirements are already locked.
"""

import os
import sys
import tomllib
from pathlib import Path
from typing import Any

from builder.guest.places import PYTHON, RAW

# It runs on the wheel's own Python, which can be old.
_CALL = """
import functools, importlib, os, sys
name, hook, output = sys.argv[1:4]
sys.path[:1] = [os.path.abspath(folder) for folder in sys.argv[4:]]
module, _, inner = name.partition(":")
backend = functools.reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))
getattr(backend, hook)(output)
"""


def build_system(folder: Path) -> dict[str, Any]:
    """Return the `build-system` table of a project's pyproject.toml."""
    file = folder / "pyproject.toml"
    return dict(tomllib.loads(file.read_text()).get("build-system", {})) if file.exists() else {}


def main(hook: str = "build_wheel", output: str = str(RAW)) -> None:
    system = build_system(Path())
    backend = system.get("build-backend", "setuptools.build_meta:__legacy__")
    Path(output).mkdir(exist_ok=True)
    folders = system.get("backend-path", [])
    os.execv(PYTHON, [str(PYTHON), "-c", _CALL, backend, hook, output, *folders])


if __name__ == "__main__":
    main(*sys.argv[1:])
