"""When the workflow saves a cache that a release can restore, and when it publishes."""

import os

import pytest

from tests.integration.local_actions import Runner, evaluate, load

WHEELS = load(".github/workflows/wheels.yml")


def test_the_default_branch_uses_its_caches_more_often_than_they_expire():
    assert WHEELS["on"]["push"]["branches"] == ["main"]
    (schedule,) = WHEELS["on"]["schedule"]
    *_, day, month, weekdays = schedule["cron"].split()
    assert (day, month, len(set(weekdays.split(",")))) == ("*", "*", 2)


@pytest.mark.parametrize(
    ("event", "ref", "asked", "expected"),
    [
        ("push", "tag", "", True),
        ("push", "branch", "", False),
        ("schedule", "branch", "", False),
        ("workflow_dispatch", "tag", False, False),
        ("workflow_dispatch", "branch", True, True),
    ],
)
def test_only_a_tag_or_a_request_publishes(event, ref, asked, expected):
    context = {"github.event_name": event, "github.ref_type": ref, "inputs.publish": asked}
    context |= {"needs.build.result": "success", "needs.index.result": "success"}
    condition = WHEELS["jobs"]["publish"]["if"]
    assert bool(evaluate(condition, context)) is expected
    assert not evaluate(condition, context | {"needs.build.result": "failure"})


@pytest.mark.parametrize(
    ("ref", "code", "saved"), [("branch", 0, True), ("tag", 1, True), ("tag", 0, False)]
)
def test_a_tag_saves_its_cache_only_for_a_rerun(tmp_path, ref, code, saved):
    # The action installs nothing where it finds a torchbuild.
    program = tmp_path / "temp/torchbuild/bin/torchbuild"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nmkdir "$TORCHBUILD_REMOTE_CACHE"\nexit {code}\n')
    program.chmod(0o755)
    (project := tmp_path / "project").mkdir()
    runner = Runner(project, tmp_path, {"PATH": os.environ["PATH"], "GITHUB_REF_TYPE": ref})
    context = {"runner.environment": "self-hosted", "runner.temp": str(tmp_path / "temp")}
    assert runner.job(WHEELS["jobs"]["build"], context) == (code == 0), runner.output
    assert runner.cache.exists() == saved
