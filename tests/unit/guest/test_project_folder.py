"""The build command runs in the entry's `subdirectory`, in a build and in a rehearsal."""

from pathlib import Path

import pytest

from builder.guest import places, recording
from builder.guest.build import configure_summary, snapshot
from builder.guest.build import main as build
from builder.guest.rehearse import declared, trial_pass
from builder.guest.rehearse import main as rehearse
from tests.unit.sources.tree_samples import contents, fill

ENTRY = {"subdirectory": "my python", "must_configure": [], "builds_torch": False, "arch": []}


@pytest.mark.parametrize(
    "step", [build.real_pass, build.dry_pass, trial_pass.configure, rehearse._requirements]
)
def test_each_run_of_the_build_command_starts_there(step, tmp_path, monkeypatch):
    (tmp_path / "my python").mkdir()
    (tmp_path / "calls").mkdir()
    monkeypatch.setattr(places, "TREE", tmp_path)
    monkeypatch.setattr(recording, "CALLS", tmp_path / "calls")
    for module, name in [
        (build, "RAW"),
        (build, "_DRY_OUTPUT"),
        (trial_pass, "RAW"),
        (declared, "_FOLDER"),
        (configure_summary, "_KEPT"),
    ]:
        monkeypatch.setattr(module, name, tmp_path / name)
    for name in ("take", "restore"):
        monkeypatch.setattr(snapshot, name, lambda: None)
    step(["sh", "-c", "touch ran"], ENTRY)
    assert (tmp_path / "my python/ran").exists()


@pytest.mark.parametrize("subdirectory", ["", "a/b"])
def test_a_shell_in_that_folder_survives_the_end_of_a_dry_pass(subdirectory, tmp_path, monkeypatch):
    files = {"a/b/setup.py": b"", "a/shared.h": b""}
    tree = fill(tmp_path / "src", files)
    for module in (places, snapshot):
        monkeypatch.setattr(module, "TREE", tree)
    for name in ("_SNAPSHOT", "_PARTIAL"):
        monkeypatch.setattr(snapshot, name, tmp_path / name)
    monkeypatch.setattr(snapshot, "settings", lambda: {"subdirectory": subdirectory})
    monkeypatch.chdir(tree / subdirectory)
    snapshot.take()
    fill(tree, {"a/b/build/a.o": b"", "a/shared.h": b"changed", "new": b""})
    snapshot.restore()
    assert (contents(tree), Path.cwd()) == (files, tree / subdirectory)
