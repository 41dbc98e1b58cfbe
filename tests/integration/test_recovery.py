"""Interruptions, memory and disk, on an engine that the tests may stop and fill."""

import json
import re
import shutil
import signal
import subprocess

import docker
import pytest

from tests.integration.driving import Project, statuses, wait_for

# Evaluating this keeps the compiler busy for seconds, and takes hundreds of megabytes.
HEAVY = """
constexpr long work(long seed) {{
  for (long outer = 0; outer < 9; outer++)
    for (long inner = 0; inner < 100000; inner++) seed = (seed * 31 + inner) % 1000003;
  return seed;
}}
constexpr long result = work({0});
long heavy_{0}() {{ return result; }}
"""


def with_heavy_files(project):
    for number in range(3):
        project.write(f"ext/heavy_{number}.cpp", HEAVY.format(number))
    project.add("env: {PLAIN_FLAGS: -fconstexpr-ops-limit=4000000000}")
    return project


@pytest.fixture(scope="module")
def reference(offline_build, bundled, tmp_path_factory):
    project = with_heavy_files(Project.copy("plain", tmp_path_factory.mktemp("whole") / "project"))
    shutil.copy(bundled.folder / "matrix.lock", project.folder)
    offline_build[0].build(project, "--no-cache", "--jobs", "1")
    return project


@pytest.fixture
def heavy(reference, server, locked_plain):
    return with_heavy_files(locked_plain)


def start_compiling(server, project, *arguments):
    process = server.start_build(project, "--jobs", "1", *arguments)
    wait_for(lambda: "[1/5]" in project.log or process.poll() is not None)
    return process


def running(engine):
    return docker.APIClient(engine.host).containers()


def assert_continued(project, reference):
    assert project.sha256 == reference.sha256
    assert project.manifest()["cache"]["hits"] >= 1


def test_a_killed_client_reattaches(heavy, reference, server, private_engine):
    process = start_compiling(server, heavy)
    process.kill()
    process.wait()
    assert running(private_engine)
    server.run("clean", "--all")
    server.build(heavy)
    assert heavy.sha256 == reference.sha256
    assert re.findall(r"\[(\d)/5\]", heavy.log) == list("12345")


def test_ctrl_c_stops_the_container_and_the_next_run_continues(
    heavy, reference, server, private_engine
):
    process = start_compiling(server, heavy)
    process.send_signal(signal.SIGINT)
    server.finish(process, 130)
    assert not running(private_engine)
    server.build(heavy)
    assert_continued(heavy, reference)


def test_a_build_outlives_an_engine_restart(heavy, reference, server, private_engine):
    process = start_compiling(server, heavy)
    private_engine.restart()
    server.finish(process)
    assert_continued(heavy, reference)


def test_an_engine_restart_during_the_test_is_waited_for(server, locked_plain, private_engine):
    locked_plain.add("test: echo testing; sleep 4")
    process = server.start_build(locked_plain)
    wait_for(lambda: "testing\n" in locked_plain.log or process.poll() is not None)
    private_engine.restart()
    assert statuses(server.finish(process)) == ["built"]
    assert locked_plain.log.count("testing\n") == 2


def test_a_time_limit_stops_cleanly(heavy, reference, server, private_engine):
    matrix = (heavy.folder / "matrix.yaml").read_text()
    heavy.add("timeout: 1s")
    result = server.build(heavy, "--jobs", "1", code=1)
    assert json.loads(result.stdout)["entries"][0]["cause"] == "timeout"
    assert not running(private_engine)
    heavy.write("matrix.yaml", matrix)
    assert "Continuing in the tree" in server.build(heavy).stderr
    assert heavy.sha256 == reference.sha256


def test_out_of_memory_continues_with_fewer_jobs_and_remembers(heavy, reference, server):
    limit = f"{reference.manifest()['peak_memory'] * 13 // 10 >> 20}M"
    result = server.build(heavy, "--jobs", "3", "--memory", limit)
    assert "Memory ran out. Continuing with 1 job." in result.stderr
    assert heavy.sha256 == reference.sha256

    heavy.write("ext/answer.cpp", "int answer() { return 43; }\n")
    assert "Memory" not in server.build(heavy, "--jobs", "3", "--memory", limit).stderr
    assert heavy.manifest()["jobs"] == 1


def test_a_full_engine_disk_is_exit_3_and_the_build_continues_later(
    heavy, reference, server, private_engine
):
    process = start_compiling(server, heavy)
    used = shutil.disk_usage(private_engine.disk).used
    subprocess.run(["mount", "-o", f"remount,size={used}", private_engine.disk], check=True)
    filler = private_engine.disk / "filler"
    try:
        while process.poll() is None:
            subprocess.run(
                ["sh", "-c", f"cat /dev/zero >>{filler}; sleep 0.1"], capture_output=True
            )
        assert "torchbuild clean" in server.finish(process, 3).stderr
    finally:
        filler.unlink(missing_ok=True)
        subprocess.run(["mount", "-o", "remount,size=6g", private_engine.disk], check=True)
    server.build(heavy)
    assert_continued(heavy, reference)


def test_two_runs_at_once_compile_once(server, locked_plain):
    processes = [server.start_build(locked_plain) for _ in range(2)]
    found = sorted(status for each in processes for status in statuses(server.finish(each)))
    assert found == ["built", "cached"]
    assert locked_plain.log.count("torchbuild: wrote") == 1


@pytest.mark.extended
def test_200_mb_of_log_with_invalid_utf8(server, locked_plain):
    locked_plain.write(
        "ext/noise.py",
        "import os\nfor _ in range(200_000):\n    os.write(1, b'\\xff' + b'x' * 998 + b'\\n')\n",
    )
    locked_plain.add("before_build: python noise.py")
    locked_plain.write("ext/answer.cpp", "int answer() { return 42 }\n")
    server.build(locked_plain, code=1)
    assert locked_plain.output("build.log").stat().st_size > 200_000_000
    assert locked_plain.manifest()["failure"]["line"] > 200_000
    locked_plain.output("build.log").unlink()
