"""Failed builds, and the way from one to a fix."""

import json

import pytest

from tests.integration.driving import Terminal, statuses

BROKEN = "int answer() { return 42 }\n"


def test_a_compile_error_gives_the_log_and_a_shell(locked_plain, torchbuild):
    project = locked_plain
    project.write("ext/answer.cpp", BROKEN)
    project.add('env: {GREETING: "it\'s $(id) {{ 1 }}"}')
    result = torchbuild.build(project, code=1)
    failure = project.manifest()["failure"]
    assert failure["cause"] == "compile-error"
    assert "answer.cpp:1:" in failure["text"]
    assert failure["text"] in project.log.splitlines()[failure["line"] - 1]
    assert project.log.count("error: expected") == 1
    assert "torchbuild shell" in result.stderr
    assert project.output("Dockerfile").exists()

    command = 'echo "$PWD $GREETING"; cat answer.cpp; ls /sys/class/net; exit 7'
    shell = torchbuild.run("shell", "-c", command, cwd=project.folder, code=7)
    assert shell.stdout == f"/build/src it's $(id) {{{{ 1 }}}}\n{BROKEN}lo\n"


def test_one_failure_stops_no_other_entry_and_keeps_the_last_good_wheel(locked_plain, torchbuild):
    project = locked_plain
    matrix = (project.folder / "matrix.yaml").read_text()
    torchbuild.build(project)
    good = project.output("*.whl").read_bytes()
    project.write("matrix.yaml", f"{matrix}    before_build: exit 5\n  - name: second\n")
    assert statuses(torchbuild.build(project, code=1)) == ["failed", "built"]
    assert not list(project.folder.glob("dist/plain*/**/*.whl"))
    assert project.output("last-good/*.whl.saved", "plain").read_bytes() == good


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("test: python -c 'import plain; exit(plain.answer)'", 1, "test-failed"),
        ("patches: [{file: answer.cpp, find: absent, replace: x}]", 2, "patch-failed"),
        ("before_build: python -c 'import pkg_absent'", 1, "python-dependency"),
        ("before_build: git clone https://git.invalid/dependency", 1, "network"),
        ("before_build: echo true >x.sh; ./x.sh", 1, "not-executable"),
    ],
)
def test_failures_get_their_cause(locked_plain, torchbuild, line, code, cause):
    locked_plain.add(line)
    result = torchbuild.build(locked_plain, code=code)
    assert json.loads(result.stdout)["entries"][0]["cause"] == cause
    assert not list(locked_plain.folder.glob("dist/**/*.whl"))


def test_the_log_has_stdout_and_stderr_in_the_order_written(locked_plain, torchbuild):
    locked_plain.add("before_build: for n in {1..2000}; do echo at $n >&$((n%2+1)); done; false")
    torchbuild.build(locked_plain, code=1)
    lines = [line for line in locked_plain.log.splitlines() if line.startswith("at ")]
    assert lines == [f"at {number}" for number in range(1, 2001)]


def test_a_wheel_that_does_not_import_fails_with_the_reason(locked_plain, torchbuild):
    locked_plain.write("ext/plain/__init__.py", "raise RuntimeError('not today')\n")
    result = torchbuild.build(locked_plain, code=1)
    assert locked_plain.manifest()["failure"]["cause"] == "import-failed"
    assert "not today" in result.stderr


def test_no_engine_is_exit_3_with_what_to_do(plain, torchbuild):
    result = torchbuild.build(plain, code=3, prefix=["env", "DOCKER_HOST=unix:///nonexistent.sock"])
    assert "No Docker engine answers at unix:///nonexistent.sock" in result.stderr
    assert "Start Docker" in result.stderr


def test_the_shell_opens_an_entry_that_was_never_built(locked_plain, torchbuild):
    result = torchbuild.run("shell", "plain", "-c", "ls; g++ --version", cwd=locked_plain.folder)
    assert "answer.cpp" in result.stdout
    assert " 13." in result.stdout


def test_git_in_the_shell_shows_the_edits_and_a_build_sees_no_repository(locked_plain, torchbuild):
    script = """
        sed -i s/42/43/ answer.cpp && cd plain && git diff && git restore .. && git diff --quiet &&
        ! bash -c 'git rev-parse HEAD' && nano --version && less --version
    """
    result = torchbuild.run("shell", "plain", "-c", script, cwd=locked_plain.folder)
    assert "+int answer() { return 43; }" in result.stdout
    assert "GNU nano" in result.stdout


def test_fail_edit_rerun_save_and_build(locked_plain, torchbuild):
    project = locked_plain
    project.write("ext/answer.cpp", BROKEN)
    torchbuild.build(project, code=1)

    terminal = Terminal(torchbuild, project.folder)
    greeting = terminal.until("torchbuild:/build/src# ")
    assert all(text in greeting for text in ("error: expected", "-c answer.cpp", "save-patch"))
    assert "/dev/pts/" in terminal.type("tty")
    terminal.type("sed -i 's/42 }/42; }/' answer.cpp")
    assert "torchbuild: wrote plain-1.0" in terminal.type("rebuild")
    assert "1 file" in terminal.type("save-patch semicolon")
    terminal.type("exit", until="patches: [patches/semicolon.patch]")
    assert terminal.process.wait() == 0

    assert (project.folder / "ext/answer.cpp").read_text() == BROKEN
    torchbuild.build(project, code=1)
    project.add("patches: [patches/semicolon.patch]")
    assert statuses(torchbuild.build(project, "--no-cache")) == ["built"]


def test_edits_that_were_not_saved_are_not_lost_and_reach_no_wheel(locked_plain, torchbuild):
    project = locked_plain
    project.write("ext/answer.cpp", BROKEN)
    torchbuild.build(project, code=1)
    torchbuild.run(
        "shell", "-c", "echo 'int answer() { return 1; }' >answer.cpp", cwd=project.folder
    )
    assert "+int answer() { return 1; }" in project.output("unsaved.patch").read_text()
    torchbuild.build(project, code=1)


def test_the_shell_opens_the_last_good_layer_of_an_image_that_failed(locked_plain, torchbuild):
    project = locked_plain
    project.write("cuda_13.0.run", "echo 'this installer is broken'; exit 9\n")
    project.add("cuda: 13.0", "arch: [9.0]", "cuda_installer: {path: cuda_13.0.run}")
    result = torchbuild.build(project, code=1)
    assert json.loads(result.stdout)["entries"][0]["cause"] == "image-failed"
    assert "this installer is broken" in project.log
    shell = torchbuild.run("shell", "-c", "command -v perl; ls /opt", cwd=project.folder)
    assert "/usr/bin/perl" in shell.stdout
    assert "python" not in shell.stdout
