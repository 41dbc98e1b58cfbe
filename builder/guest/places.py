"""The fixed paths in a build container, the entry's settings, and log messages."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

TOOLS = Path("/opt/tools/bin")
CONDA = Path("/opt/toolchain")
CUDA = Path("/opt/cuda")
COMPILERS = Path("/opt/compilers")
SHIMS = Path("/opt/shims")
OLD_RUNTIME = Path("/opt/old-runtime")
SYSTEM = Path("/opt/system")
PYTHON = Path("/opt/python/bin/python")
SITE = Path("/opt/site")
CUDA_SITE = Path("/opt/site-cuda")

PRISTINE = Path("/build/pristine")
TREE = Path("/build/src")
STATE = Path("/build/state")
RAW = Path("/build/raw")
OUT = Path("/build/out")
INPUTS = Path("/build/inputs")
LOCKS = Path("/locks")
SCRATCH = Path("/tmp/torchbuild")

RUN = f"{TOOLS}/python -EsS {Path(__file__).with_name('run.py')}"
"""The command that runs a guest module with the standard library alone, for a quick start."""

EDITED = "TORCHBUILD_EDITED"
"""The variable that names the only file edited since the last build, whose compile is logged."""

IMITATED_GPU = "TORCHBUILD_IMITATED_GPU"
"""The variable that holds an arch while `setup.imitated_gpu` answers for `torch.cuda`."""

NVCC_RAN = SCRATCH / "nvcc-ran"
"""Exists once the build has asked nvcc for more than its version."""

SHARED_FOLDER_EXIT = 17
"""The exit code of `setup.install_wheels` when a wheel would write into another one's volume."""


def settings() -> dict[str, Any]:
    """Return the entry's settings, which the host wrote for this build."""
    values: dict[str, Any] = json.loads((INPUTS / "settings.json").read_text())
    return values


def project_folder(entry: Mapping[str, Any]) -> Path:
    """Return the folder of the tree in which the build command runs, given the settings."""
    return Path(TREE, entry["subdirectory"])


def say(text: str) -> None:
    """Print a line of the build log, marked as torchbuild's."""
    print(f"torchbuild: {text}", flush=True)


def fail(cause: str, text: str) -> NoReturn:
    """Print an error with its cause id, and exit."""
    say(f"error: [{cause}] {text}")
    sys.exit(1)
