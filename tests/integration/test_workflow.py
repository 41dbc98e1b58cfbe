import json
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest
from rattler.package_streaming import extract

from builder.fetch.context import Context
from builder.solve.conda.packages import solve
from tests.integration.local_actions import REPOSITORY, Runner, load

WHEELS = ".github/workflows/wheels.yml"


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    """Shared, so that torchbuild is installed once."""
    return tmp_path_factory.mktemp("runner")


@pytest.fixture
def runner(project, environment, runner_temp):
    runner = Runner(project, runner_temp, environment)
    for folder in (runner.artifacts, runner.cache):
        shutil.rmtree(folder, ignore_errors=True)
    return runner


def test_the_wheels_workflow_plans_builds_and_indexes(runner):
    passed = runner.workflow(WHEELS, {"names": "tiny"})
    assert passed == {"plan": True, "build": True, "index": True}, runner.output
    built = {wheel.name for wheel in runner.artifacts.glob("dist-*/*/*.whl")}
    listed = {wheel.name for wheel in runner.artifacts.glob("github-pages/*/*/*.whl")}
    assert built and listed == built
    assert "tiny" in (runner.scratch / "summary.md").read_text("utf-8")


def test_a_failed_build_still_uploads_its_log_and_gets_a_page(runner, project):
    next(project.rglob("*.cu")).write_text("#include <THC/THC.h>\n")
    passed = runner.workflow(WHEELS, {"names": "tiny"})
    assert passed == {"plan": True, "build": False, "index": True}, runner.output
    assert "::error" in runner.output
    summary = json.loads(next(runner.artifacts.glob("dist-*/summary.json")).read_text("utf-8"))
    assert {entry["cause"] for entry in summary["entries"]} == {"torch-api-removed"}
    assert "THC/THC.h" in (runner.artifacts / "github-pages/index.html").read_text("utf-8")
    assert not list(runner.artifacts.rglob("*.whl"))


def test_every_example_can_be_chosen():
    inputs = load(".github/workflows/examples.yml")["on"]["workflow_dispatch"]["inputs"]
    examples = sorted(path.parent.name for path in REPOSITORY.glob("examples/*/matrix.yaml"))
    assert inputs["example"]["options"] == examples


def test_actionlint_passes(environment, tmp_path):
    context = Context.at(Path(environment["TORCHBUILD_CACHE_DIR"]))
    (package,) = (
        each for each in solve(context, ["actionlint"], "2.28") if each.name == "actionlint"
    )
    extract(context.store.fetch(package), tmp_path)
    files = sorted(REPOSITORY.glob(".github/workflows/*.yml"))
    result = subprocess.run(
        [tmp_path / "bin/actionlint", *files], cwd=REPOSITORY, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


@pytest.mark.extended
def test_shares_travel_as_artifacts_and_leave_the_last_job_nothing_to_compile(
    locked_plain, server, runner_temp
):
    class FreshRunner(Runner):
        def job(self, job, context):
            server.run("clean", "trees", "compiler-cache")
            return super().job(job, context)

    locked_plain.add(f"env: {{PLAIN_FLAGS: -frandom-seed={uuid.uuid4().hex}}}")
    runner = FreshRunner(locked_plain.folder, runner_temp, server.environment)
    for folder in (runner.artifacts, runner.cache):
        shutil.rmtree(folder, ignore_errors=True)
    passed = runner.workflow(WHEELS, {"shares": "2"})
    assert passed == dict.fromkeys(("plan", "share", "build", "index"), True), runner.output
    first, second = (
        {path.relative_to(folder) for path in folder.glob("*/*")}
        for folder in runner.artifacts.glob("objects-*")
    )
    assert first and second and not first & second
    manifest = json.loads(next(runner.artifacts.glob("dist-*/*/manifest.json")).read_text())
    assert manifest["cache"] == {"hits": 2, "misses": 0}
