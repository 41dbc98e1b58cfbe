"""The order in which a run's entries are built, and what stops them."""

import json
import threading
import time
from pathlib import Path

import pytest

from builder.model.events import ignore
from builder.pipeline.run import Options, Run
from builder.pipeline.scheduling import build_all
from tests.unit.fake_project import MATRIX, TORCH
from tests.unit.fake_runtime import TIMEOUT, Exit, make_wheel, until_stopped

ON_OWN_TORCH = {"torch": {"build": "own"}, "cuda": None}


def build_jobs(run, jobs):
    by_id = {job.entry.id: job for job in jobs}
    entries = [job.entry for job in jobs]
    results = build_all(run, MATRIX, entries, lambda attempt, torch: by_id[attempt.entry.id])
    return [result.outcome.cause or result.outcome.status for result in results]


def test_an_extension_is_built_against_its_torchs_new_wheel(project, engine):
    project.define(a=ON_OWN_TORCH, own=TORCH)
    unpacked = []
    wheel = "torch-1.0-py3-none-manylinux_2_28_x86_64.whl"
    engine.script("unpack", *[[lambda it: unpacked.append(it.read(f"/wheels/{wheel}"))]] * 4)
    assert project.build() == ["built", "built"]
    roles = [each.role for each in engine.started if each.role != "unpack"]
    assert roles == ["compile", "verify", "compile", "verify"]
    assert (project.folder("own") / wheel).read_bytes() in unpacked


def test_a_failed_torch_skips_its_extensions_and_no_others(project, engine):
    project.define(own=TORCH, a=ON_OWN_TORCH, other={})
    assert project.build("other") == ["built"]
    engine.script("compile", [Exit(1)])
    assert sorted(project.build()) == ["cached", "torch-build-failed", "unknown"]
    assert (project.exit_code, len(engine.ran("compile"))) == (1, 2)
    summary = json.loads(Path("dist/summary.json").read_text())
    assert sorted(each["status"] for each in summary["entries"]) == ["cached", "failed", "skipped"]


def test_extensions_compile_at_once_and_build_each_layer_once(project, engine):
    project.define(a={}, b={})
    both = threading.Barrier(2, timeout=TIMEOUT)
    engine.script("compile", *[[lambda _: both.wait(), make_wheel]] * 2)
    assert project.build() == ["built", "built"]
    assert len(engine.images.built) == len(set(engine.images.built))
    assert len(engine.ran("unpack")) == 3


def test_one_torch_compiles_at_a_time(project, engine):
    arrivals, both_arrived, turn, compiling = [], threading.Event(), threading.Lock(), []

    class WatchedLock:
        def __enter__(self):
            arrivals.append(self)
            if len(arrivals) == 2:
                both_arrived.set()
            turn.acquire()

        def __exit__(self, *_):
            turn.release()

    def count(container):
        assert both_arrived.wait(TIMEOUT)
        compiles = [each for each in engine.started if each.role == "compile"]
        compiling.append(sum(each.state().running for each in compiles))

    project.define(one=TORCH, two=TORCH)
    engine.script("compile", *[[count, make_wheel]] * 2)
    with Run(Options(), ignore, lambda: engine) as run:
        run.one_torch_at_a_time = WatchedLock()
        assert build_jobs(run, project.jobs()) == ["built", "built"]
    assert compiling == [1, 1]


def test_no_entry_starts_after_the_deadline(project):
    with Run(Options(), ignore, pytest.fail) as run:
        run.deadline = time.monotonic() - 1
        assert build_jobs(run, project.jobs()) == ["timeout"]


def test_the_deadline_stops_a_compile_and_the_next_run_continues(project, engine):
    def pass_the_deadline(container):
        run.deadline = time.monotonic()

    engine.script("unpack", [], [], ["of the first run", pass_the_deadline])
    engine.script("compile", [until_stopped])
    with Run(Options(), ignore, lambda: engine) as run:
        assert build_jobs(run, project.jobs()) == ["timeout"]
    assert project.build() == ["built"]
    assert "Continuing in the tree" in project.notes
    assert project.log().count("of the first run") == 1


def test_a_bug_in_one_thread_is_raised_and_stops_the_containers(project, engine):
    engine.script("compile", [ZeroDivisionError()])
    with pytest.raises(ZeroDivisionError):
        project.build()
    assert not project.workspace.container().state().running
