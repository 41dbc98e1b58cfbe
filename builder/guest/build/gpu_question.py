"""Gives a second try to a setup.py that compiles its kernels only if it sees a GPU.

A build that calls nvcc as it is never sees the imitation, whose answers might change what it does.
"""

import os
import re
import shutil
from collections.abc import Mapping
from typing import Any

from builder.guest import recording
from builder.guest.build import snapshot
from builder.guest.places import IMITATED_GPU, NVCC_RAN, project_folder, say


def answer_yes(entry: Mapping[str, Any]) -> bool:
    """After a dry pass, return whether to run another. If so, undo it and imitate a GPU."""
    script = project_folder(entry) / "setup.py"
    wants_kernels = entry["arch"] and entry["uses_torch"] and not entry["builds_torch"]
    if not wants_kernels or NVCC_RAN.exists() or IMITATED_GPU in os.environ or not script.is_file():
        return False
    if not re.search(rb"cuda\.(is_available|device_count|get_device_)", script.read_bytes()):
        return False
    archs = (re.sub(r"[^\d.]", "", arch) for arch in entry["arch"])
    os.environ[IMITATED_GPU] = lowest = min(archs, key=float)
    say(f"setup.py asks for a GPU and called no nvcc; again, with an imitated one of arch {lowest}")
    snapshot.restore()
    shutil.rmtree(recording.CALLS)
    recording.CALLS.mkdir()
    recording.LINKS.unlink(missing_ok=True)
    return True
