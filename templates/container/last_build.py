"""The files of an entry's last good compile, noted beside its objects.

The note only chooses the faster route. A wrong one costs time, and cannot change the wheel.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import flags
from places import INPUTS
from slots import short_hash


def _recipe() -> dict[str, Any]:
    recipe: dict[str, Any] = json.loads((INPUTS / "recipe.json").read_text())
    # The recipe does not know what was edited in a shell.
    return recipe | {"files": {}} if "TORCHBUILD_IN_SHELL" in os.environ else recipe


def _note(recipe: dict[str, Any]) -> Path:
    lock = recipe["lock"]
    same = recipe["entry"], lock["toolchain"], lock["packages"]["wheels"], lock["overlays"]
    return Path(os.environ["CCACHE_DIR"], "last-builds", short_hash(recipe["scripts"], *same))


def remember() -> None:
    """Only the recipe of a source folder lists its files."""
    recipe = _recipe()
    if recipe["files"]:
        with suppress(OSError):
            _note(recipe).parent.mkdir(exist_ok=True)
            _note(recipe).write_text(json.dumps(recipe["files"]))


def only_edit() -> str | None:
    """The one file that differs since then, if it is a compiler's input and no header."""
    recipe = _recipe()
    try:
        before, now = json.loads(_note(recipe).read_text()), recipe["files"]
    except (OSError, ValueError):
        return None
    changed: list[str] = [name for name in before.keys() | now if before.get(name) != now.get(name)]
    return flags.source(["-c", *changed]) if now and len(changed) == 1 else None
