"""The row for `torchbuild install`, into an environment that holds only torch."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.bench import TORCHBUILD, Bench
from benchmarks.measuring import measure
from benchmarks.other_packages import TWO_KERNELS


def _torch_environment(folder: Path) -> Path:
    """Make a venv with torch, and return its Python."""
    uv = str(Path(sys.executable).with_name("uv"))
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    install = [uv, "pip", "install", "--quiet", "--no-cache", "--python", str(folder)]
    subprocess.run([*install, "torch==2.11.0"], check=True)
    return folder / "bin/python"


def _repository(folder: Path) -> str:
    """Commit the cmake project, and return its requirement."""
    shutil.copytree(TWO_KERNELS, folder)
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Add the project"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return f"git+{folder.as_uri()}"


def install(bench: Bench) -> str:
    folder = bench.folder / "install"
    python = _torch_environment(folder / "venv")
    requests = {
        "torchsort": ("torchsort", "torchsort"),
        "torch-spline-conv": ("torch-spline-conv", "torch_spline_conv"),
        "a folder": (str(shutil.copytree(TWO_KERNELS, folder / "source")), "two_kernels"),
        "a git URL": (_repository(folder / "repository"), "two_kernels"),
    }
    parts = []
    for name, (requirement, module) in requests.items():
        command = [TORCHBUILD, "install", requirement, "--python", str(python), "--arch", "9.0"]
        first = measure([*command, "--yes"], folder).seconds
        measure([python, "-c", f"import {module}"], folder)
        parts.append(f"{name} {first:.0f} s, then {measure(command, folder).seconds:.1f} s")
    return f"{'; '.join(parts)} (target 3 for each second run)"
