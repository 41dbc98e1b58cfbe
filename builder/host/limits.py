"""The processors and memory that this process may use, which a job scheduler may have cut."""

import os
from pathlib import Path

_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""The file that holds the limit, by controller. Version 2 of cgroups names no controller."""


def cpus() -> int:
    return len(os.sched_getaffinity(0))


def memory(root: Path = Path("/")) -> int:
    """Return the machine's memory, or the lowest limit of this process's cgroup and its parents."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for line in (root / "proc/self/cgroup").read_text().splitlines():
        _, controller, group = line.split(":", 2)
        if name := _LIMIT_FILES.get(controller):
            own = Path(group.lstrip("/"))
            files = (
                root / "sys/fs/cgroup" / controller / each / name for each in (own, *own.parents)
            )
            texts = (file.read_text().strip() for file in files if file.exists())
            limits += map(int, filter(str.isdigit, texts))
    return min(limits)
