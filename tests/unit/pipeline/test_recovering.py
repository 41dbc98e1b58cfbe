"""What a build does when memory, the disk, the engine, the image or a check fails."""

import errno
from pathlib import Path

import pytest

from builder.errors import EngineError
from builder.pipeline import outages
from builder.pipeline.outages import MOST_RESTARTS
from tests.unit.fake_runtime import Exit, Outage, layer_of, make_wheel, smoke_report

KILLED_COMPILER = ["g++: fatal error: Killed signal terminated program cc1plus", Exit(1)]


def job_counts(engine):
    return [int(spec.environment["MAX_JOBS"]) for spec in engine.ran("compile")]


def test_running_out_of_memory_halves_the_jobs_and_is_remembered(project, engine):
    engine.script("compile", KILLED_COMPILER, [Exit(137, out_of_memory=True)])
    assert project.build() == ["built"]
    assert (job_counts(engine), project.manifest().jobs) == ([8, 4, 2], 2)
    assert project.build(no_cache=True) == ["built"]
    assert job_counts(engine)[-1] == 2 and "Using 2 of 8 jobs" in project.notes


def test_one_compiler_that_runs_out_of_memory_ends_the_build(project, engine):
    engine.script("compile", KILLED_COMPILER, KILLED_COMPILER)
    assert project.build(jobs=2) == ["out-of-memory"]
    assert job_counts(engine) == [2, 1] and "with 1 job." in project.notes


def test_a_later_error_is_not_blamed_on_the_memory_that_ran_out_before(project, engine):
    engine.script("compile", KILLED_COMPILER, ["a.cpp:1:1: error: no", Exit(1)])
    assert project.build() == ["compile-error"]
    assert project.log()[project.manifest().failure.line - 1] == "a.cpp:1:1: error: no"


@pytest.mark.parametrize(("kills", "ending"), [(1, "built"), (MOST_RESTARTS + 1, "unknown")])
def test_a_compile_that_is_stopped_from_outside_restarts_a_few_times(
    project, engine, kills, ending
):
    engine.script("compile", *[[Exit(143)]] * kills)
    assert project.build() == [ending]
    assert job_counts(engine) == [8] * min(kills + 1, MOST_RESTARTS + 1)


@pytest.mark.parametrize("preparing", ["build", "put"])
def test_an_outage_in_any_stage_costs_no_compile_and_no_line(project, engine, preparing):
    for request in (preparing, "export"):
        engine.fail(request, Outage())
    engine.script("compile", ["one", Outage(), "two", make_wheel])
    engine.script("verify", [Outage()], [Exit(137)])
    assert project.build() == ["built"]
    assert project.notes.count("The engine went away") == 4
    assert (len(engine.ran("compile")), len(engine.ran("verify"))) == (1, 3)
    assert [line for line in project.log() if line in ("one", "two")] == ["one", "two"]


def test_an_engine_that_stays_away_ends_the_run_and_the_next_reattaches(
    project, engine, monkeypatch
):
    monkeypatch.setattr(outages, "_PATIENCE_SECONDS", 0)
    engine.script("compile", ["one", lambda _: setattr(engine, "up", False), Outage(), make_wheel])
    assert (project.build(), project.exit_code) == (["engine-unavailable"], 3)
    engine.up = True
    assert project.build() == ["built"]
    assert len(engine.ran("compile")) == project.log().count("one") == 1


def test_a_refusal_is_not_waited_out(project, engine):
    engine.fail("build", EngineError("Refused."))
    assert project.build() == ["engine-unavailable"]
    assert "went away" not in project.notes


@pytest.mark.parametrize(
    "script",
    [
        [Exit(28)],
        ["a.cpp:9:1: fatal error: error writing to /tmp/a.s: No space left on device", Exit(1)],
        [OSError(errno.ENOSPC, "No space left on device")],
    ],
    ids=["exit-code", "log", "host"],
)
def test_a_full_disk_exits_with_3_and_keeps_the_tree(project, engine, script):
    engine.script("compile", script)
    assert (project.build(), project.exit_code) == (["disk-full"], 3)
    assert len(engine.ran("compile")) == 1 and project.workspace.has_tree()


def test_a_disk_that_is_too_small_is_refused_before_any_layer(project, engine):
    engine.free_disk = 1
    assert (project.build(), engine.images.built) == (["disk-full"], [])


def test_a_failed_layer_leaves_the_one_below_to_enter_and_to_build_on(project, engine):
    engine.images.broken = "python"
    assert project.build() == ["image-failed"]
    record, below = project.workspace.record, list(engine.images.built)
    assert (record.image_failed, record.image) == (True, below[-1])
    assert "a step broke" in project.log() and (project.folder() / "Dockerfile").exists()
    engine.images.broken = None
    assert project.build() == ["built"]
    assert layer_of(engine.images.built[len(below)]) == "python"


def test_a_failing_test_publishes_nothing_and_correcting_it_costs_no_compile(project, engine):
    project.define(a={"test": "false"})
    engine.script("verify", [smoke_report(), "torchbuild: error: [test-failed] No.", Exit(1)])
    assert (project.build(), project.wheels()) == (["test-failed"], [])
    project.define(a={"test": "true"})
    assert project.build() == ["built"]
    assert len(engine.ran("compile")) == len(project.wheels()) == 1
    assert project.manifest().cache.misses == 2
    assert "[1/1] compiled" in project.log()


def test_an_engine_that_refuses_to_show_the_output_ends_the_run(project, engine):
    engine.script("compile", [EngineError("It has no logs."), make_wheel])
    assert project.build() == ["engine-unavailable"]


def test_a_bad_size_cap_is_refused_first_and_leaves_no_summary(project, engine, monkeypatch, cli):
    project.build()
    monkeypatch.setenv("TORCHBUILD_CACHE_SIZE", "plenty")
    assert cli("matrix", "build")[0] == 2
    assert not Path("dist/summary.json").exists()
    assert cli("clean")[0] == 0


@pytest.mark.parametrize(
    ("role", "script", "cause"),
    [
        ("compile", [], "no-wheel"),
        ("verify", [smoke_report(imports="failed"), Exit(1)], "import-failed"),
        ("verify", ["torchbuild: error: [install-failed] No.", Exit(1)], "install-failed"),
    ],
)
def test_a_wheel_that_is_not_verified_is_not_published_or_reused(
    project, engine, role, script, cause
):
    engine.script(role, script)
    assert (project.build(), project.wheels()) == ([cause], [])
    assert project.build() == ["built"]
    assert len(engine.ran("compile")) == 2


def test_a_cuda_entry_whose_wheel_has_no_device_code_fails(project, engine):
    project.define(a={"cuda": "12.6", "arch": ["8.6"]})
    assert (project.build(), engine.ran("verify")) == (["built-without-cuda"], [])


def test_a_wheel_with_no_device_code_is_explained_in_the_packages_words(project, engine):
    said = "Building without CUDA, as EXT_CUDA_ARCH is not set."
    project.define(a={"cuda": "12.6", "arch": ["8.6"]})
    engine.script("compile", ["torchbuild: dry pass", said, "torchbuild: wrote it", make_wheel])
    assert project.build() == ["built-without-cuda"]
    failure = project.manifest().failure
    assert failure.text == project.log()[failure.line - 1] == said


def test_an_entry_that_cannot_be_locked_leaves_its_cause_and_a_dockerfile(project):
    project.define(a={"package": "torch", "env": {"PYTORCH_EXTRA_INSTALL_REQUIREMENTS": "a b"}})
    assert (project.build(), project.exit_code) == (["bad-input"], 2)
    assert project.manifest().lock is None and (project.folder() / "Dockerfile").exists()
