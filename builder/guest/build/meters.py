"""Measures a build's peak memory, and its cache hits and misses."""

import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from builder.guest.places import STATE

_PEAK = STATE / "peak-memory"


def _resident() -> int:
    """Return the resident memory of all processes in the container, in bytes."""
    pages = 0
    for process in Path("/proc").glob("[0-9]*/statm"):
        with suppress(OSError, IndexError):
            pages += int(process.read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE")


def peak_memory() -> int:
    """Return the highest memory use in bytes, over every run in this tree."""
    return int(_PEAK.read_text() or 0) if _PEAK.exists() else 0


def watch_memory() -> None:
    """Start a thread that records the peak memory use."""

    def watch() -> None:
        peak = peak_memory()
        while True:
            if (now := _resident()) > peak:
                peak = now
                with suppress(OSError):
                    _PEAK.write_text(str(peak))
            time.sleep(0.5)

    threading.Thread(target=watch, daemon=True).start()


def _lines(log: Path) -> list[str]:
    return log.read_text(errors="replace").splitlines() if log.exists() else []


def compiled_files(log: Path) -> list[str]:
    """Return the source file of each call in a ccache statistics log."""
    return [line.removeprefix("# ") for line in _lines(log) if line.startswith("# ")]


def _outcomes(log: Path) -> tuple[int, int]:
    """Return the numbers of hits and misses in a ccache statistics log."""
    lines = _lines(log)
    hits = lines.count("direct_cache_hit") + lines.count("preprocessed_cache_hit")
    # A hit that proves stale is compiled again.
    stale = lines.count("recache")
    return hits - stale, lines.count("cache_miss") + stale


def cache_counts(build_log: Path, prefetch_log: Path) -> dict[str, int]:
    """Count hits and misses. A prefetched object is a miss, although the real pass hits it."""
    hits, misses = _outcomes(build_log)
    ahead = _outcomes(prefetch_log)[1]
    return {"hits": max(hits - ahead, 0), "misses": misses + ahead}


def remote_failures(*logs: Path) -> int:
    """Count the calls for which the shared cache could not be read or written."""
    failed = ("remote_storage_error", "remote_storage_timeout")
    return sum(line in failed for log in logs for line in _lines(log))


def write_usage(file: Path, build_log: Path, prefetch_log: Path) -> None:
    usage = {"cache": cache_counts(build_log, prefetch_log), "peak_memory": peak_memory()}
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(usage))
