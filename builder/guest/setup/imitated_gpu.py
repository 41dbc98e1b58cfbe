"""Makes `torch.cuda` tell a package's own code that there is one GPU. It must run on Python 3.6.

The build's Python imports it when TORCHBUILD_IMITATED_GPU holds an arch. torch itself, and the
other installed packages, still get the true answers.
"""

import importlib.machinery
import os
import sys
import types
from typing import Any


def _answering(real: Any, answer: Any) -> Any:
    def ask(*arguments: Any, **options: Any) -> Any:
        is_installed = sys._getframe(1).f_code.co_filename.startswith("/opt/")
        return real(*arguments, **options) if is_installed else answer

    return ask


def imitate(cuda: Any, arch: str) -> None:
    major, minor = map(int, arch.split("."))
    name = "A GPU of arch " + arch
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_name": name,
        "get_device_capability": (major, minor),
        "get_device_properties": types.SimpleNamespace(name=name, major=major, minor=minor),
    }
    for function, answer in answers.items():
        setattr(cuda, function, _answering(getattr(cuda, function), answer))


class _Finder:
    """Calls `imitate` as soon as `torch.cuda` has been imported."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != "torch.cuda":
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            load(module)
            imitate(module, os.environ["TORCHBUILD_IMITATED_GPU"])

        spec.loader.exec_module = exec_module
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
