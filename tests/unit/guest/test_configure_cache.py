"""When cmake's result is used again. A shell script stands for cmake and its CMakeLists.txt."""

import os
import shutil
from pathlib import Path

import pytest

from builder.guest.build import configure_cache, last_build

LISTS = "cat version.txt build/CMakeInit.txt >build/build.ninja; echo configuring; echo >>$RUNS\n"
KILLED = "        g++: fatal error: Killed signal terminated program cc1plus"


class Project:
    def __init__(self, folder):
        self.folder, self.tree, self.builds = folder, folder / "src", 0
        self.files = {"CMakeLists.txt": LISTS, "version.txt": "1\n", "src/kernel.cu": "one"}
        self.settings, self.arguments = "Release", ["-S.", "-Bbuild"]

    def configure(self):
        """Configure a new copy of the files, and return whether cmake ran."""
        shutil.rmtree(self.tree, ignore_errors=True)
        self.builds += 1
        self.wheel = f"/tmp/tmpbuild{self.builds:03}/wheel"
        for name, text in {
            **self.files,
            "build/CMakeInit.txt": f"{self.settings} {self.wheel}",
        }.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / name).write_text(text)
        os.chdir(self.tree)
        runs = self.folder / "scratch/runs"
        runs.unlink(missing_ok=True)
        self.code = configure_cache.main([*self.arguments, f"-DPREFIX={self.wheel}"])
        return runs.exists()


@pytest.fixture
def project(tmp_path, monkeypatch):
    guest = tmp_path / "guest"
    for folder in (guest / "scratch", tmp_path / "ccache"):
        folder.mkdir(parents=True)
    cmake = tmp_path / "cmake"
    # A file's times have the kernel's tick, which the real cmake takes longer than to start.
    cmake.write_text("#!/bin/sh\nsleep 0.02\n. ./CMakeLists.txt\n")
    cmake.chmod(0o755)
    places = {"CMAKE": cmake, "TREE": guest / "src", "SCRATCH": guest / "scratch"}
    for name, value in (places | {"_WRITABLE": [str(guest)]}).items():
        monkeypatch.setattr(configure_cache, name, value)
    monkeypatch.setattr(last_build, "identity", lambda: "the entry")
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    monkeypatch.setenv("RUNS", str(guest / "scratch/runs"))
    monkeypatch.chdir(tmp_path)
    return Project(guest)


def test_an_edit_that_cmake_did_not_read_gets_its_result_for_the_new_wheel_folder(project, capfd):
    assert project.configure()
    project.files["src/kernel.cu"] = "two"
    assert not project.configure()
    assert project.code == 0
    assert Path("build/build.ninja").read_text() == f"1\nRelease {project.wheel}"
    assert Path("build/build.ninja").stat().st_mtime >= Path("CMakeLists.txt").stat().st_mtime
    assert capfd.readouterr().out.count("configuring") == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.files.update({"version.txt": "2\n"}),
        lambda project: project.files.update({"CMakeLists.txt": f"{LISTS}# more"}),
        lambda project: project.files.update({"src/globbed.cu": ""}),
        lambda project: project.files.pop("src/kernel.cu"),
        lambda project: project.arguments.append("-DFAST=ON"),
        lambda project: setattr(project, "settings", "Debug"),
    ],
)
def test_a_change_to_what_cmake_saw_runs_it_again(project, change):
    project.configure()
    change(project)
    assert project.configure()
    assert not project.configure()


def test_another_environment_or_entry_runs_it_again(project, monkeypatch):
    project.configure()
    monkeypatch.setenv("CXXFLAGS", "-Ofast")
    assert project.configure()
    monkeypatch.setattr(last_build, "identity", lambda: "another")
    assert project.configure()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("echo 1 >src/config.h", "it changed"),
        ("echo 1 >src/kernel.cu", "it changed"),
        ("rm src/kernel.cu", "it changed"),
        ("mkdir made", "it changed"),
        ("cp -p version.txt ../elsewhere", "it changed"),
        ("ln src/kernel.cu build/linked.cu", "it changed"),
        (
            f"cd build; mkdir CMakeFiles; echo '{KILLED}' >CMakeFiles/CMakeError.log",
            "a probe",
        ),
        ("# file(SIZE src/kernel.cu bytes)", "it asks for the size"),
    ],
)
def test_a_result_that_is_more_than_its_folder_is_not_cached(project, capfd, line, reason):
    project.files["CMakeLists.txt"] += line
    project.configure()
    assert f"is not cached, since {reason}" in capfd.readouterr().out
    assert project.configure()


def test_nothing_is_cached_where_opened_files_are_not_reported(project, monkeypatch):
    monkeypatch.setattr(configure_cache.Watch, "_read", lambda self: iter(()))
    project.configure()
    assert project.configure()


def test_a_failure_is_not_cached(project):
    project.files["CMakeLists.txt"] += "exit 3"
    project.configure()
    assert project.configure()
    assert project.code == 3


@pytest.mark.parametrize("kept", [0, 0.1, 0.5])
def test_a_stored_result_that_was_cut_short_is_made_again(project, tmp_path, kept):
    project.files["CMakeLists.txt"] += "seq 100000 >build/large"
    project.configure()
    (archive,) = tmp_path.glob("ccache/configured/*")
    os.truncate(archive, int(archive.stat().st_size * kept))
    assert project.configure()
    assert not project.configure()
