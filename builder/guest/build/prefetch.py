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

from builder.guest import flags
from builder.guest.batch import calls, options, planning
from builder.guest.places import say
from builder.guest.recording import CALLS, LINKS, PLAN
from builder.guest.shim.caching import compile_cached

Recorded = dict[str, Any]
"""A call of the dry pass, with the `sources` that it is to compile."""


def waiting() -> list[Path]:
    """Return the files of the recorded calls that have not been compiled yet."""
    files = sorted(CALLS.glob("*.json"))
    return [path for path in files if not path.with_suffix(".tried").exists()]


def _plan_batches(recorded: Mapping[Path, Mapping[str, Any]], *, with_nvcc: bool) -> planning.Plan:
    """Plan the batches. Files share one only if every link that takes one of them takes all."""
    links = [line.split() for line in LINKS.read_text().splitlines()] if LINKS.exists() else []
    offered = []
    for name in dict.fromkeys(name for link in links for name in link):
        call = recorded.get(CALLS / f"{name}.json")
        if call is None or (call["compiler"] == "nvcc" and not with_nvcc):
            continue
        if options.can_be_batched(call["arguments"]):
            users = tuple(index for index, link in enumerate(links) if name in link)
            group = (call["compiler"], users)
            offered.append(planning.candidate(name, call["arguments"], call["folder"], group))
    return planning.plan(offered)


def _cost(call: Mapping[str, Any]) -> tuple[bool, int]:
    """Estimate a call's compile time, as a sort key.

    The longest start first, so that no core is left alone with one of them at the end.
    """
    sources = (Path(call["folder"], source) for source in call["sources"])
    return call["compiler"] == "nvcc", sum(each.stat().st_size for each in sources if each.exists())


def planned_calls(settings: Mapping[str, Any]) -> tuple[dict[Path, Recorded], planning.Plan]:
    """Return the waiting calls by their files, and the batches that they make."""
    recorded = {path: json.loads(path.read_text()) for path in waiting()}
    # After a failure the package may link other files than the first dry pass showed.
    batched = settings["batch"] and not any(CALLS.glob("*.failed"))
    batches = _plan_batches(recorded, with_nvcc=settings["nvcc_lists_headers"]) if batched else {}
    for path, call in recorded.items():
        call["sources"] = batches.get(path.stem, [flags.source(call["arguments"])])
    return recorded, batches


def compile_ahead(
    recorded: Mapping[Path, Recorded],
    batches: planning.Plan,
    settings: Mapping[str, Any],
    log: Path,
    *,
    keep_going: bool = False,
) -> bool:
    """Compile calls into the cache, and return whether all succeeded.

    A failed call's output is saved, and the next dry pass replays it to the build.
    """
    jobs, total = (
        int(os.environ["MAX_JOBS"]),
        sum(len(each["sources"]) for each in recorded.values()),
    )
    say(f"compiling {total} files, {jobs} at a time")
    failed, printing = threading.Event(), threading.Lock()
    finished: list[str] = []

    def run(path: Path) -> None:
        call, start = recorded[path], time.monotonic()
        if (failed.is_set() and not keep_going) or not (sources := call["sources"]):
            return
        arguments, is_batch = call["arguments"], path.stem in batches
        result = compile_cached(
            call["compiler"],
            calls.for_batch(arguments, sources) if is_batch else arguments,
            settings,
            folder=call["folder"],
            environment=call["environment"] | {"CCACHE_STATSLOG": str(log)},
            cache_only=True,
        )
        if not is_batch:
            path.with_suffix(".tried").touch()
        if is_batch and result.returncode == calls.KILLED:
            # Going on without batches would make the wheel depend on the machine.
            failed.set()
            sys.exit(result.stdout.decode(errors="replace"))
        if result.returncode:
            # Which file of a batch failed is found by the next round, which compiles them apart.
            record = CALLS / "batch" if is_batch else path
            record.with_suffix(".failed").write_bytes(result.stdout)
            failed.set()
            return
        with printing:
            finished.extend(sources)
            names, seconds = " ".join(sources), time.monotonic() - start
            progress = f"[{len(finished)}/{total}]"
            print(f"{progress} {call['compiler']} {names} ({seconds:.1f} s)", flush=True)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run, sorted(recorded, key=lambda path: _cost(recorded[path]), reverse=True)))
    return not failed.is_set()


def prefetch(settings: Mapping[str, Any], log: Path) -> bool:
    """Compile all waiting calls into the cache, and return whether they succeeded."""
    recorded, batches = planned_calls(settings)
    if not compile_ahead(recorded, batches, settings, log):
        return False
    PLAN.write_text(json.dumps(batches))
    for name in batches:
        (CALLS / f"{name}.tried").touch()
    return True
