"""Compiles the calls of a dry pass in parallel, into the cache."""

import json
import os
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import flags
from caching import compile_cached
from places import say
from recording import CALLS


def waiting() -> list[Path]:
    return [
        path for path in sorted(CALLS.glob("*.json")) if not path.with_suffix(".tried").exists()
    ]


def _cost(call: Mapping[str, Any]) -> tuple[bool, int]:
    """The longest go first, so that no core is left alone with one of them at the end."""
    source = Path(call["folder"], flags.source(call["arguments"]) or "")
    return call["compiler"] == "nvcc", source.stat().st_size if source.exists() else 0


def prefetch(settings: Mapping[str, Any], log: Path) -> bool:
    """False when a call failed; its words are kept for the build to meet in their place."""
    calls = {path: json.loads(path.read_text()) for path in waiting()}
    jobs = int(os.environ["MAX_JOBS"])
    say(f"compiling {len(calls)} files, {jobs} at a time")
    failed, printing = threading.Event(), threading.Lock()
    finished: list[Path] = []

    def run(path: Path) -> None:
        if failed.is_set():
            return
        call, start = calls[path], time.monotonic()
        result = compile_cached(
            call["compiler"],
            call["arguments"],
            settings,
            folder=call["folder"],
            environment=call["environment"] | {"CCACHE_STATSLOG": str(log)},
            aside=True,
        )
        path.with_suffix(".tried").touch()
        if result.returncode:
            path.with_suffix(".failed").write_bytes(result.stdout)
            failed.set()
            return
        with printing:
            finished.append(path)
            source, seconds = flags.source(call["arguments"]), time.monotonic() - start
            print(f"[{len(finished)}/{len(calls)}] {call['compiler']} {source} ({seconds:.1f} s)")
            sys.stdout.flush()

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run, sorted(calls, key=lambda path: _cost(calls[path]), reverse=True)))
    return not failed.is_set()
