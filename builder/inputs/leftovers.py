"""What a source folder holds that is not source."""

import os
import re
from collections.abc import Collection
from pathlib import Path

_NAMES = frozenset({
    ".git", ".hg", ".svn", ".idea", ".vscode", ".DS_Store", "Thumbs.db", "__MACOSX",
    "__pycache__", ".eggs", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache",
    ".hypothesis", ".ipynb_checkpoints", ".ninja_log", ".ninja_deps", "matrix.lock",
})  # fmt: skip
_TOP_NAMES = frozenset({"dist", "wheelhouse", "matrix.yaml", "matrix.yml"})
_PATTERN = re.compile(
    r"(\.egg-info|\.py[co]|\.o|\.swp|~|\.(cpython-[\w-]+|abi3)\.so)$|^\.[0-9a-f]+\.partial$"
)
_MARKERS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt"})
_BUILD_SOURCES = (".py", ".sh", ".cmake", "CMakeLists.txt")
_SUMMARY = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"entries":')


def is_leftover(item: os.DirEntry[str], siblings: Collection[str], *, top: bool) -> bool:
    """Judged by the name; `top` is for the source's own root."""
    name = item.name
    if name in _NAMES or _PATTERN.search(name) or (top and name in _TOP_NAMES):
        return True
    if name.endswith(".lock"):
        return any(name.removesuffix("lock") + suffix in siblings for suffix in ("yaml", "yml"))
    if name == "summary.json" and item.is_file():
        with Path(item.path).open("rb") as file:
            return bool(_SUMMARY.match(file.read(200)))
    return False


def is_generated(path: str, names: Collection[str]) -> bool:
    """Whether a tool made the folder at `path`, judged by the `names` in it."""
    held = set(names)
    if path == "build" and not any(name.endswith(_BUILD_SOURCES) for name in held):
        return True
    if "build.log" in held and held & {"Dockerfile", "manifest.json"}:
        return True
    return "CMakeLists.txt" not in held and bool(held & _MARKERS)
