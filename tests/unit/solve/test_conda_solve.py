import hashlib
import json
import os

import pytest
import zstandard

from builder.errors import InputError, NetworkError
from builder.solve.conda import packages as conda

PACKAGES = [
    ("app", "1.0", ["lib"]),
    ("lib", "1.0", []),
    ("lib", "2.0", ["__glibc >=2.28"]),
]


@pytest.fixture(autouse=True)
def channel(site):
    records = {}
    for name, version, depends in PACKAGES:
        file = f"{name}-{version}-0.conda"
        site.files[f"/linux-64/{file}"] = file.encode()
        records[file] = {
            "name": name,
            "version": version,
            "build": "0",
            "build_number": 0,
            "depends": depends,
            "subdir": "linux-64",
            "sha256": hashlib.sha256(file.encode()).hexdigest(),
        }
    del records["app-1.0-0.conda"]["sha256"]
    index = json.dumps({"packages": {}, "packages.conda": records}).encode()
    site.files["/linux-64/repodata.json.zst"] = zstandard.compress(index)
    site.files["/noarch/repodata.json"] = b'{"packages": {}}'


def files(artifacts):
    return [artifact.file for artifact in artifacts]


def test_a_solution_follows_glibc_and_can_be_fetched(site, context):
    assert files(conda.solve(context, ["app"], "2.17")) == ["lib-1.0-0.conda", "app-1.0-0.conda"]
    solution = conda.solve(context, ["app"], "2.36")
    assert files(solution) == ["lib-2.0-0.conda", "app-1.0-0.conda"]
    assert [path.read_text() for path in context.store.fetch_all(solution)] == files(solution)
    assert len(site.asked("/linux-64/repodata.json.zst")) == 1
    assert "127.0.0.1" not in repr(solution)


def test_a_listed_file_that_is_gone_is_avoided_aloud(site, context, events):
    del site.files["/linux-64/lib-2.0-0.conda"]
    assert files(conda.solve(context, ["lib"], "2.36")) == ["lib-1.0-0.conda"]
    assert events[-1].warning
    assert "lib-2.0-0.conda" in events[-1].text
    with pytest.raises(NetworkError, match=r"lib-2\.0-0\.conda"):
        conda.solve(context, ["lib=2"], "2.36")


@pytest.mark.parametrize("spec", ["lib=3", "absent", "lib=>>"])
def test_what_cannot_be_had_names_the_fix(context, spec):
    with pytest.raises(InputError, match="`base`"):
        conda.solve(context, [spec], "2.36")


def test_a_login_page_in_place_of_the_index_is_not_kept(site, context):
    site.files["/noarch/repodata.json"] = b"<html>Sign in</html>"
    with pytest.raises(NetworkError, match="cannot be used"):
        conda.solve(context, ["lib"], "2.36")
    site.files["/noarch/repodata.json"] = b'{"packages": {}}'
    assert files(conda.solve(context, ["lib"], "2.36")) == ["lib-2.0-0.conda"]


def withdraw_newest(site, context):
    """Take lib 2.0 off the mirror, and make the stored list old."""
    index = json.loads(zstandard.decompress(site.files["/linux-64/repodata.json.zst"]))
    del index["packages.conda"]["lib-2.0-0.conda"]
    site.files["/linux-64/repodata.json.zst"] = zstandard.compress(json.dumps(index).encode())
    (stored,) = context.store.root.glob("indexes/conda-*/linux-64.json")
    os.utime(stored, (0, 0))


def test_a_request_is_solved_once_for_each_package_list(site, context, monkeypatch):
    runs, run_program = [], conda.run_program

    def counted(command, stdin):
        runs.append(command)
        return run_program(command, stdin=stdin)

    monkeypatch.setattr(conda, "run_program", counted)
    first = conda.solve(context, ["lib"], "2.36")
    assert conda.solve(context, ["lib"], "2.36") == first
    assert len(runs) == 1

    (kept,) = context.store.root.glob("indexes/conda-*/answers/*")
    kept.write_text("")
    assert conda.solve(context, ["lib"], "2.36") == first

    monkeypatch.setattr(conda, "version", lambda name: "another")
    assert conda.solve(context, ["lib"], "2.36") == first
    assert len(runs) == 3

    withdraw_newest(site, context)
    assert files(conda.solve(context, ["lib"], "2.36")) == ["lib-1.0-0.conda"]


def test_an_answer_is_not_kept_for_lists_that_came_during_its_solve(site, context, monkeypatch):
    run_program = conda.run_program

    def overtaken(command, stdin):
        result = run_program(command, stdin=stdin)
        withdraw_newest(site, context)
        conda.fetch_indexes(context)
        return result

    with monkeypatch.context() as patch:
        patch.setattr(conda, "run_program", overtaken)
        assert files(conda.solve(context, ["lib"], "2.36")) == ["lib-2.0-0.conda"]
    assert files(conda.solve(context, ["lib"], "2.36")) == ["lib-1.0-0.conda"]
