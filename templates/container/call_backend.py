"""Calls the source's PEP 517 back end once, in place.

A front end would first ask it for its requirements and metadata, which imports torch twice more.
The requirements are already locked.
"""

import os
import tomllib
from pathlib import Path

from places import PYTHON, RAW

# It runs on the wheel's own Python, which can be old.
_CALL = """
import functools, importlib, os, sys
name, output = sys.argv[1:3]
sys.path[:1] = [os.path.abspath(folder) for folder in sys.argv[3:]]
module, _, inner = name.partition(":")
backend = functools.reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))
backend.build_wheel(output)
"""


def main() -> None:
    project = Path("pyproject.toml")
    system = tomllib.loads(project.read_text()).get("build-system", {}) if project.exists() else {}
    backend = system.get("build-backend", "setuptools.build_meta:__legacy__")
    RAW.mkdir(exist_ok=True)
    os.execv(PYTHON, [str(PYTHON), "-c", _CALL, backend, str(RAW), *system.get("backend-path", [])])


if __name__ == "__main__":
    main()
