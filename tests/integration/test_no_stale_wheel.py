"""A wheel is what its inputs say, whatever was built before it."""

import json
import os
import random
import shutil
import signal
import subprocess
import tarfile
import zipfile

import pytest

from tests.integration.driving import FIXTURES, statuses, wait_for

ANSWER = """\
#include "config.h"
#if __has_include("extra.h")
#include "extra.h"
#else
#define EXTRA 0
#endif
#if __has_include(<flag.h>)
#define FLAG 1000
#else
#define FLAG 0
#endif
int answer() { return VALUE + EXTRA + FLAG; }
"""
# Where a header can be, and the macro that it defines.
HEADERS = {
    **dict.fromkeys(("config.h", "first/config.h", "build/config.h", "other/config.h"), "VALUE"),
    **dict.fromkeys(("extra.h", "first/extra.h", "defaults/extra.h"), "EXTRA"),
    **dict.fromkeys(("flag.h", "first/flag.h", "defaults/flag.h"), "UNREAD"),
}
STEPS = int(os.environ.get("TORCHBUILD_TEST_STEPS", "3"))


@pytest.fixture
def configurable(locked_plain):
    for folder in ("defaults", "first", "build", "other"):
        (locked_plain.folder / "ext" / folder).mkdir()
    locked_plain.write("ext/defaults/config.h", "#define VALUE 1\n")
    # The folder's name keeps out the wheels and objects of earlier runs.
    locked_plain.write("ext/answer.cpp", f'{ANSWER}auto place = "{locked_plain.folder}";\n')
    locked_plain.add("env: {PLAIN_FLAGS: -Ifirst -Ibuild -Idefaults}")
    return locked_plain


def expect(project, answer):
    project.add(f"test: python -c 'import plain; assert plain.answer == {answer}, plain.answer'")


def test_a_new_header_reaches_the_wheel_from_the_source_or_an_overlay(configurable, torchbuild):
    project = configurable
    matrix = (project.folder / "matrix.yaml").read_text()
    torchbuild.build(project)
    for name, answer in (("ext/config.h", 2), ("ext/first/flag.h", 1002)):
        project.write(name, "#define VALUE 2\n")
        project.write("matrix.yaml", matrix)
        expect(project, answer)
        torchbuild.build(project)
        assert project.manifest()["cache"] == {"hits": 1, "misses": 1}
    project.write("extra.h", "#define EXTRA 30\n")
    project.write("matrix.yaml", matrix)
    project.add("overlays: [{source: ./extra, into: defaults}]")
    (project.folder / "extra").mkdir()
    (project.folder / "extra.h").rename(project.folder / "extra/extra.h")
    expect(project, 1032)
    torchbuild.build(project)


def change(source, chance):
    """Add, edit, remove or rename a header or a source file."""
    places = [source / name for name in (*HEADERS, "one.cpp", "two.cpp")]
    path = chance.choice(places)
    macro = HEADERS.get(path.relative_to(source).as_posix())
    action = chance.choice(["write", "remove", "rename"]) if path.exists() else "write"
    if action == "remove":
        path.unlink()
    elif action == "rename":
        alike = [each for each in places if HEADERS.get(str(each.relative_to(source))) == macro]
        path.replace(chance.choice(alike))
    elif macro:
        path.write_text(f"#define {macro} {chance.randrange(3)}\n")
    else:
        used = f"__attribute__((used)) static int value = VALUE + {chance.randrange(3)};"
        path.write_text(f"#include <config.h>\n{used}\n")
    return f"{action} {path.relative_to(source)}"


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.extended)])
def test_after_any_changes_the_cached_build_equals_a_fresh_one(configurable, torchbuild, seed):
    project, chance, history = configurable, random.Random(seed), []
    for _ in range(STEPS):
        history += [change(project.folder / "ext", chance) for _ in range(chance.randint(1, 2))]
        torchbuild.build(project)
        cached = project.sha256
        torchbuild.build(project, "--no-cache")
        assert project.sha256 == cached, history


def test_a_changed_test_is_run_without_a_compile(configurable, torchbuild):
    project = configurable
    matrix = (project.folder / "matrix.yaml").read_text()
    expect(project, 5)
    torchbuild.build(project, code=1)
    for answer, code in ((1, 0), (7, 1), (1.0, 0)):
        project.write("matrix.yaml", matrix)
        expect(project, answer)
        result = torchbuild.build(project, code=code)
        assert ": compile" not in result.stderr
    assert statuses(torchbuild.build(project)) == ["cached"]


def test_make_compiles_again_an_object_that_came_with_the_source(locked_plain, torchbuild):
    locked_plain.write("ext/k.c", "int fresh;\n")
    locked_plain.write("ext/k.o", "stale")
    locked_plain.add("before_build: make k.o; grep -q fresh k.o; gcc -MM -c k.c | grep -q k.c")
    assert statuses(torchbuild.build(locked_plain, "--no-cache")) == ["built"]


def test_a_script_that_edits_its_tree_gives_one_wheel_after_a_resume(locked_plain, torchbuild):
    project = locked_plain
    editing = f"""\
import os, time
with open("plain/__init__.py", "a") as file:
    file.write("# {project.folder}\\n")
if "TORCHBUILD_DRY_PASS" not in os.environ:
    print("edited")
    time.sleep(3)
"""
    project.write("ext/setup.py", editing + (project.folder / "ext/setup.py").read_text())
    process = torchbuild.start_build(project)
    wait_for(lambda: "edited\n" in project.log or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    torchbuild.finish(process, 130)
    torchbuild.build(project)
    with zipfile.ZipFile(project.output("*.whl")) as wheel:
        assert wheel.read("plain/__init__.py").decode().count(str(project.folder)) == 1


def test_outputs_and_logs_inside_the_source_change_nothing(locked_plain, torchbuild):
    project = locked_plain
    shutil.copytree(project.folder / "ext", project.folder, dirs_exist_ok=True)
    project.add("source: .")
    for line in (
        "torchbuild matrix build --out out >build.log 2>&1",
        "torchbuild index out --out site && torchbuild matrix render --out rendered",
        "torchbuild matrix build --out out --locked --json 2>&1 | tee second.log",
    ):
        command = ["bash", "-o", "pipefail", "-c", line]
        subprocess.run(command, cwd=project.folder, env=torchbuild.environment, check=True)
    assert statuses(torchbuild.build(project, "--out", "out", "--locked")) == ["cached"]
    (log,) = project.folder.glob("out/*/build.log")
    assert 'left out of the source: ["build.log", "matrix.lock"' in log.read_text()

    project.write("answer.cpp", "int answer() { return 1; }\n")
    assert "answer.cpp is changed" in torchbuild.build(project, "--locked", code=2).stderr


def test_a_requirement_with_only_an_sdist_is_installed(plain, torchbuild, tmp_path):
    sdist = tmp_path / "only_source-1.0"
    sdist.mkdir()
    (sdist / "only_source.py").write_text("VALUE = 5\n")
    (sdist / "setup.py").write_text(
        "from setuptools import setup\nsetup(name='only-source', version='1.0', "
        "py_modules=['only_source'], install_requires=['six'])\n"
    )
    (tmp_path / "links").mkdir()
    with tarfile.open(tmp_path / f"links/{sdist.name}.tar.gz", "w:gz") as archive:
        archive.add(sdist, sdist.name)
    script = (plain.folder / "ext/setup.py").read_text()
    plain.write(
        "ext/setup.py", script.replace('"1.0",', '"1.0", install_requires=["only-source"],')
    )
    plain.add("test: python -c 'import only_source, six'")
    torchbuild.build(plain, prefix=["env", f"PIP_FIND_LINKS={tmp_path / 'links'}"])
    assert f"{sdist.name}.tar.gz" in json.dumps(plain.manifest()["lock"])


def test_cmake_runs_again_only_after_an_edit_of_a_file_that_it_read(locked_plain, torchbuild):
    project = locked_plain
    (project.folder / "ext/setup.py").unlink()
    shutil.copytree(FIXTURES / "generating", project.folder / "ext", dirs_exist_ok=True)
    with (project.folder / "ext/CMakeLists.txt").open("a") as lists:
        lists.write("file(READ offset.txt offset)\n")
        lists.write("target_compile_definitions(_native PRIVATE OFFSET=${offset})\n")
        lists.write("install(FILES offset.txt DESTINATION ${SKBUILD_PLATLIB_DIR}/plain)\n")

    def answer(base, offset, *options):
        """Build, and return the wheel and whether cmake's result came from the cache."""
        project.write("ext/answer.cpp", f"int answer() {{ return {base} + OFFSET; }}\n")
        project.write("ext/offset.txt", str(offset))
        torchbuild.build(project, *options)
        assert "Re-running CMake" not in project.log
        return project.output("*.whl").read_bytes(), "comes from the cache, since" in project.log

    answer(1, 10)
    assert not answer(1, 20)[1]
    wheel, from_cache = answer(2, 20)
    assert from_cache
    assert answer(2, 20, "--no-cache") == (wheel, False)
