"""Divides a build's compiler calls into shares. Every machine comes to the same result alone."""

import heapq
from collections.abc import Iterable, Mapping
from pathlib import Path

# In units of a C++ file that parses torch's headers and little else. nvcc parses them three times.
_HEADERS = {".c": 0.02, ".cu": 3.0}
_BYTES_PER_UNIT = {".c": 400_000, ".cu": 8_000}
_CXX_BYTES_PER_UNIT = 40_000
_LARGEST = 1_000_000
"""Beyond this a file is mostly tables."""


def weight(sources: Iterable[Path]) -> float:
    """Estimate the work of one call, which compiles these files together."""
    files = list(sources)
    kind = files[0].suffix
    size = sum(min(file.stat().st_size, _LARGEST) for file in files if file.is_file())
    return _HEADERS.get(kind, 1.0) + size / _BYTES_PER_UNIT.get(kind, _CXX_BYTES_PER_UNIT)


def divide(weights: Mapping[str, float], count: int) -> list[list[str]]:
    """Give each call, the heaviest first, to the share that has least so far. None is empty."""
    shares: list[list[str]] = [[] for _ in range(min(count, len(weights)))]
    loads = [(0.0, index) for index in range(len(shares))]
    for name in sorted(weights, key=lambda name: (-weights[name], name)):
        load, index = loads[0]
        shares[index].append(name)
        heapq.heapreplace(loads, (load + weights[name], index))
    return shares
