"""Bundles, locks, and building a wheel again from itself."""

import json
import subprocess
import sys
import tarfile

from tests.integration.driving import Torchbuild, git


def test_a_bundle_builds_the_same_bytes_with_no_network(offline_build, bundled):
    assert offline_build[1].sha256 == bundled.sha256


def test_a_damaged_bundle_is_refused_before_anything_is_loaded(
    bundled, plain, environment, tmp_path
):
    damaged = tmp_path / "damaged.tar"
    with (bundled.folder / "offline.tar").open("rb") as whole:
        damaged.write_bytes(whole.read(50_000_000))
    fresh = Torchbuild(environment | {"TORCHBUILD_CACHE_DIR": str(tmp_path / "cache")})
    assert "is damaged" in fresh.build(plain, "--bundle", damaged, code=2).stderr
    assert not (tmp_path / "cache/files").exists()


def test_the_bundle_installs_a_torchbuild_that_builds(bundled, locked_plain, environment, tmp_path):
    with tarfile.open(bundled.folder / "offline.tar") as bundle:
        wheels = [member for member in bundle if member.name.startswith("torchbuild/")]
        bundle.extractall(tmp_path, wheels, filter="data")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    install = [
        "--isolated",
        "install",
        "--no-index",
        "--no-compile",
        "-f",
        "torchbuild",
        "torchbuild",
    ]
    subprocess.run([tmp_path / "venv/bin/pip", *install], cwd=tmp_path, check=True)
    installed = Torchbuild(environment | {"PATH": f"{tmp_path}/venv/bin:/usr/bin:/bin"})
    installed.build(locked_plain, "--no-cache", "--locked")
    assert locked_plain.sha256 == bundled.sha256


def test_rebuild_says_identical_or_names_the_changed_file(bundled, plain, torchbuild):
    wheel = bundled.output("*.whl")
    asked = torchbuild.run("rebuild", wheel, cwd=plain.folder, code=2)
    assert "--source" in asked.stderr

    same = torchbuild.run("rebuild", wheel, "--source", "ext", cwd=plain.folder)
    assert same.stdout == "identical\n"
    assert "packages from your conda-forge mirror" in same.stderr

    plain.write("ext/answer.cpp", "int answer() { return 43; }\n")
    other = torchbuild.run("rebuild", wheel, "--source", "ext", "--json", cwd=plain.folder, code=1)
    found = json.loads(other.stdout)["differences"]
    assert "source file answer.cpp differs" in found
    assert any(line.startswith("file plain/_native") for line in found)


def test_locked_refuses_a_missing_or_stale_lock(plain, bundled, torchbuild):
    assert "does not have this entry" in torchbuild.build(plain, "--locked", code=2).stderr
    lock = (bundled.folder / "matrix.lock").read_text()
    plain.write("matrix.lock", lock)
    plain.add("requires: [six]")
    assert "stale for its Python packages" in torchbuild.build(plain, "--locked", code=2).stderr
    assert (plain.folder / "matrix.lock").read_text() == lock


def test_editing_one_entry_relocks_only_that_one(locked_plain, torchbuild):
    def entries():
        torchbuild.run("matrix", "lock", cwd=locked_plain.folder)
        stored = json.loads((locked_plain.folder / "matrix.lock").read_text())["entries"]
        return [stored[id] for id in sorted(stored)]

    matrix = (locked_plain.folder / "matrix.yaml").read_text()
    locked_plain.write("matrix.yaml", f"{matrix}  - name: second\n")
    first, second = entries()
    locked_plain.add("requires: [six]")
    first_again, second_again = entries()
    assert first_again == first
    assert second_again["toolchain"] == second["toolchain"]
    assert second_again["packages"] != second["packages"]
    assert "://" not in (locked_plain.folder / "matrix.lock").read_text()


def test_a_local_repository_is_locked_by_commit_until_another_is_named(locked_plain, torchbuild):
    def locked_commit():
        torchbuild.run("matrix", "lock", cwd=folder)
        (entry,) = json.loads((folder / "matrix.lock").read_text())["entries"].values()
        return entry["source"]["commit"]

    folder = locked_plain.folder
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "first"]):
        git(folder / "ext", *arguments)
    locked_plain.add("source: {git: ./ext, ref: main}")
    first = locked_commit()
    git(folder / "ext", "commit", "--allow-empty", "-m", "second")
    assert locked_commit() == first
    git(folder, "clone", "ext", "fork")
    matrix = (folder / "matrix.yaml").read_text()
    locked_plain.write("matrix.yaml", matrix.replace("git: ./ext", "git: ./fork"))
    assert locked_commit() != first
