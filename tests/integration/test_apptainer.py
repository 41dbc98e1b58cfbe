"""The real Apptainer, as a user with no root and no Docker."""

import json
import re
import shutil
import signal

import pytest

from tests.integration.cluster import OFFLINE
from tests.integration.driving import Terminal, statuses, wait_for

pytestmark = pytest.mark.usefixtures("from_bundle")


@pytest.fixture(scope="module")
def from_bundle(cluster_user):
    """The user's first build: an empty cache, and no route out."""
    project = cluster_user.project("first")
    cluster_user.build(project, "--bundle", cluster_user.bundle, prefix=OFFLINE)
    return project


@pytest.fixture
def mine(cluster_user, bundled, request):
    project = cluster_user.project(re.sub(r"\W", "-", request.node.name))
    shutil.copy(bundled.folder / "matrix.lock", project.folder)
    return project


def test_a_bundle_builds_the_wheel_that_docker_built(from_bundle, bundled):
    assert from_bundle.sha256 == bundled.sha256


def test_doctor_names_the_runtime_that_it_chose(cluster_user):
    assert re.search(r"ok +engine +Apptainer \d", cluster_user.run("doctor").stdout)
    assert "No Docker engine" in cluster_user.run("doctor", "--runtime", "docker", code=3).stdout


def test_a_container_sees_nothing_of_the_host_and_cannot_change_shared_files(
    cluster_user, mine, monkeypatch
):
    for name in ("APPTAINER_BIND", "SINGULARITY_BINDPATH"):
        monkeypatch.setitem(cluster_user.environment, name, str(cluster_user.home))
    monkeypatch.setitem(cluster_user.environment, "APPTAINERENV_FROM_SITE", "1")
    script = f"""
        echo links $(tail -n +3 /proc/net/dev | cut -d: -f1)
        echo variables $(env | grep -c -e FROM_SITE -e APPTAINER)
        [ -e {cluster_user.home} ] || echo no home
        touch /opt/site/new || echo read-only
        grep CapEff /proc/self/status | cut -f2
        echo edited >>/etc/debian_version
        mkdir /tmp/one && python -c 'import os; os.rename("/tmp/one", "/tmp/two")' || exit
        exit 7
    """
    shell = ("shell", "plain", "-c")
    seen = cluster_user.run(*shell, script, cwd=mine.folder, code=7).stdout.splitlines()
    assert seen == ["links lo", "variables 0", "no home", "read-only", "00000000000000cb"]
    cluster_user.run(*shell, "! grep edited /etc/debian_version", cwd=mine.folder)


def test_a_failed_build_is_explained_and_a_patch_from_its_shell_mends_it(cluster_user, mine):
    mine.write("ext/answer.cpp", "int answer() { return missing; }\n")
    assert "missing" in cluster_user.build(mine, code=1).stderr
    terminal = Terminal(cluster_user, mine.folder, prefix=["setsid", "--ctty"])
    assert "job control" not in terminal.until("torchbuild:/build/src# ")
    terminal.type("sh -c 'echo sleep$((1))ng; exec sleep 600'", until="sleep1ng")
    terminal.type("\x03")
    terminal.type("sed -i s/missing/42/ answer.cpp && save-patch mend", until="1 file")
    terminal.type("exit", until="now?")
    terminal.type("y", until="Added")
    assert terminal.process.wait() == 0
    assert statuses(cluster_user.build(mine)) == ["built"]


def test_a_killed_client_reattaches(cluster_user, mine):
    mine.add("before_build: echo waiting; sleep 10")
    process = cluster_user.start_build(mine)
    wait_for(lambda: "waiting\n" in mine.log or process.poll() is not None)
    process.kill()
    process.wait()
    assert cluster_user.compiles()
    cluster_user.build(mine)
    assert mine.log.count("waiting\n") == 1


def test_ctrl_c_stops_the_container_and_the_next_run_continues(cluster_user, mine):
    mine.add("before_build: echo waiting; [ -e /build/once ] || { touch /build/once; sleep 600; }")
    process = cluster_user.start_build(mine)
    wait_for(lambda: "waiting\n" in mine.log or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    cluster_user.finish(process, 130)
    assert not cluster_user.compiles()
    assert "Continuing in the tree" in cluster_user.build(mine).stderr


def test_what_needs_more_rights_is_refused_before_the_build(cluster_user, mine):
    mine.write("ext/answer.cpp", "int answer() { return 1; }\n")
    assert "--memory needs cgroups" in cluster_user.build(mine, "--memory", "4G", code=2).stderr
    assert "answer.cpp" not in mine.log


@pytest.mark.extended
def test_a_cache_folder_carries_objects_out_and_in(cluster_user, mine):
    mine.write("ext/answer.cpp", "int answer() { return 2; }\n")
    cluster_user.build(mine, "--remote-cache", "objects")
    cluster_user.run("clean", "trees", "compiler-cache", "wheels")
    shutil.rmtree(mine.folder / "dist")
    cluster_user.build(mine, "--remote-cache", "objects")
    assert mine.manifest()["cache"]["misses"] == 0


def test_clean_leaves_nothing(cluster_user):
    tallies = json.loads(cluster_user.run("clean", "--all", "--json").stdout)
    assert {each["kind"]: each for each in tallies}["images"]["removed"] > 500_000_000
    assert {path.parent.name for path in cluster_user.home.glob("*/apptainer-*/*/*")} == {"empty"}
