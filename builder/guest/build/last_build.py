"""Records the source files of an entry's last successful build, in the compiler cache.

The record only decides whether to skip the dry pass. A wrong one costs time, and cannot change the
wheel.
"""

import json
import os
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from builder.guest.places import INPUTS, TREE, project_folder
from builder.guest.slots import short_hash

# The cache evicts old objects silently, and a single pass would then compile them one by one.
TRUSTED_SECONDS = 24 * 3600


def recipe() -> dict[str, Any]:
    """Return the recipe that the wheel will carry."""
    carried: dict[str, Any] = json.loads((INPUTS / "recipe.json").read_text())
    # The recipe does not know what was edited in a shell.
    return carried | {"files": {}} if "TORCHBUILD_IN_SHELL" in os.environ else carried


def identity() -> str:
    """Hash the entry, toolchain and version of the scripts: all but the source's content."""
    carried = recipe()
    lock = carried["lock"]
    same = carried["entry"], lock["toolchain"], lock["packages"]["wheels"], lock["overlays"]
    return short_hash(carried["scripts"], *same)


def _record_path() -> Path:
    return Path(os.environ["CCACHE_DIR"], "last-builds", identity())


def remember(compiled: Iterable[str]) -> None:
    """Record the source files' hashes, and which files were compiled exactly once.

    `compiled` has the file of every compiler call. Nothing is recorded unless the source is a
    folder, since only then does the recipe list files.
    """
    carried = recipe()
    project = project_folder(carried["entry"])
    calls = Counter(Path(os.path.normpath(project / name)) for name in compiled)
    once = [name for name in carried["files"] if calls[TREE / name] == 1]
    if carried["files"]:
        with suppress(OSError):
            _record_path().parent.mkdir(exist_ok=True)
            _record_path().write_text(json.dumps({"files": carried["files"], "once": once}))


def only_edit() -> str | None:
    """Return the only file changed since the last build, if it compiles to exactly one object."""
    carried = recipe()
    try:
        age = time.time() - _record_path().stat().st_mtime
        record = json.loads(_record_path().read_text())
    except (OSError, ValueError):
        return None
    before, now = record["files"], carried["files"]
    changed: list[str] = [name for name in before.keys() | now if before.get(name) != now.get(name)]
    if age < TRUSTED_SECONDS and len(changed) == 1 and changed[0] in now.keys() & record["once"]:
        return changed[0]
    return None
