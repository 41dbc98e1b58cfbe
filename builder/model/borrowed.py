"""The CUDA libraries that an extension links from torch's wheels, and not from a second copy.

The lock still names conda-forge's packages, so it serves any torch. Their headers are installed,
and `guest.setup.layout` points their links at the wheels.
"""

import re

from builder.model.entry import Entry
from builder.model.lock import EntryLock, ToolchainLock

_WHEEL_OF = {
    **{f"lib{name}": name for name in ("cublas", "cufft", "curand", "cusolver", "cusparse")},
    "cuda-nvrtc": "cuda-nvrtc",
}
_KNOWN_LAYOUTS = ("12", "13")


def installed_toolchain(entry: Entry, lock: EntryLock) -> ToolchainLock:
    """Return the toolchain without the libraries that torch brings for the same CUDA release."""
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
        return toolchain
    if toolchain.cuda_from != "conda" or wheels.get("cuda-runtime", "").split(".")[:2] != release:
        return toolchain
    kept = tuple(each for each in toolchain.compilers if _WHEEL_OF.get(each.name) not in wheels)
    return toolchain.model_copy(update={"compilers": kept})
