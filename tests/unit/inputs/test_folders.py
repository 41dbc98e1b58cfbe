import hashlib
import os

import pytest

from builder.errors import InputError
from builder.inputs import hashes
from builder.inputs.folders import file_hashes
from builder.inputs.sources import local_digest
from builder.model.entry import PathSource


def fill(root, *names, text="x"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def test_leftovers_are_left_out(tmp_path):
    kept = [
        "a/build/x.c",
        "a/dist/x.js",
        "a/matrix.yaml",
        "ci.yaml",
        "lib.so",
        "setup.py",
        "uv.lock",
    ]
    fill(tmp_path, *kept, ".git/HEAD", "a/.git", "build/temp/x.c", "dist/x.whl", "p.egg-info/P")
    fill(tmp_path, "a/__pycache__/x", "matrix.yaml", "matrix.lock", "ci.lock", "env/pyvenv.cfg")
    fill(tmp_path, "_C.cpython-312-x86_64-linux-gnu.so", "out/id/build.log", "out/id/Dockerfile")
    fill(tmp_path, "out/summary.json", text='{\n "version": 1,\n "entries": []}')
    os.mkfifo(tmp_path / "pipe")
    assert file_hashes(tmp_path) == dict.fromkeys(kept, hashlib.sha256(b"x").hexdigest())


def test_a_build_folder_of_scripts_is_source(tmp_path):
    assert list(file_hashes(fill(tmp_path, "build/gen.py"))) == ["build/gen.py"]


def test_a_cache_inside_the_source_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHBUILD_CACHE_DIR", str(tmp_path / "cache"))
    assert list(file_hashes(fill(tmp_path, "a", "cache/b"))) == ["a"]


def test_the_digest_follows_names_and_contents_only(tmp_path):
    one, two = (fill(tmp_path / name, "a", "d/b") for name in ("one", "源 two"))
    (one / "link").symlink_to("d/b")
    (two / "link").symlink_to(two / "d/b")
    (two / "a").chmod(0o777)
    digest = local_digest(PathSource(path=one))
    assert local_digest(PathSource(path=two)) == digest
    (two / "a").rename(two / "c")
    assert local_digest(PathSource(path=two)) != digest


def test_a_file_is_read_again_only_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(hashes, "SETTLED_NS", -(10**10))
    first = file_hashes(fill(tmp_path, "a", "b"))
    monkeypatch.setattr(hashes, "file_sha256", lambda path: "read again")
    fill(tmp_path, "b", text="longer")
    assert file_hashes(tmp_path) == first | {"b": "read again"}


def test_a_fresh_file_is_never_remembered(tmp_path, monkeypatch):
    monkeypatch.setattr(hashes, "SETTLED_NS", 10**13)
    file_hashes(fill(tmp_path, "a"))
    monkeypatch.setattr(hashes, "file_sha256", lambda path: "read again")
    assert file_hashes(tmp_path) == {"a": "read again"}


def test_a_missing_source_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="gone cannot be read"):
        local_digest(PathSource(path=tmp_path / "gone"))
