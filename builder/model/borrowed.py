"""The locked packages that an image does without, chiefly the CUDA libraries that torch brings.

The lock still names conda-forge's packages, so it serves any torch. Their headers are installed,
and `guest.setup.layout` points their links at the wheels.
"""

import re

from builder.model.entry import Entry
from builder.model.lock import Artifact, EntryLock, ToolchainLock

_WHEEL_OF = {
    **{f"lib{name}": name for name in ("cublas", "cufft", "curand", "cusolver", "cusparse")},
    "cuda-nvrtc": "cuda-nvrtc",
}
_KNOWN_LAYOUTS = ("12", "13")
_JIT_LINK_USERS = {"libcufft", "libcusolver", "libcusparse", "libnvjitlink-dev"}
_UNUSED_TOOLS = ("perl", "tk", "libsqlite")
"""git and the tools' Python require them, for commands and modules that no build calls."""


def installed_toolchain(entry: Entry, lock: EntryLock) -> ToolchainLock:
    """Return the part of the locked toolchain that goes into the entry's image."""
    tools = tuple(each for each in lock.toolchain.tools if each.name not in _UNUSED_TOOLS)
    return lock.toolchain.model_copy(update={"tools": tools, "compilers": _compilers(entry, lock)})


def _compilers(entry: Entry, lock: EntryLock) -> tuple[Artifact, ...]:
    """Return the compilers without the libraries that torch brings for the same CUDA release."""
    toolchain = lock.toolchain
    wheels = {
        found[1]: each.version
        for each in lock.packages.wheels
        if (found := re.fullmatch(r"nvidia-(.+?)(-cu\d+)?", each.name))
    }
    own = next((each.version for each in toolchain.compilers if each.name == "cuda-cudart"), "")
    release = own.split(".")[:2]
    # Any other wheel may bundle these libraries, which must then be the ones that its lock names.
    if not entry.uses_torch or entry.builds_torch or release[0] not in _KNOWN_LAYOUTS:
        return toolchain.compilers
    if toolchain.cuda_from != "conda" or wheels.get("cuda-runtime", "").split(".")[:2] != release:
        return toolchain.compilers
    kept = [each for each in toolchain.compilers if _WHEEL_OF.get(each.name) not in wheels]
    needs_jit_link = "nvjitlink" not in wheels or _JIT_LINK_USERS & {each.name for each in kept}
    return tuple(each for each in kept if needs_jit_link or each.name != "libnvjitlink")
