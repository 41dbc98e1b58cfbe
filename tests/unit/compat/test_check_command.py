import json

import pytest


@pytest.fixture
def matrix(tmp_path):
    path = tmp_path / "matrix.yaml"
    path.write_text(
        "version: 1\n"
        "builds:\n"
        "  - {name: good, torch: 1.13.1, cuda: 11.8, arch: [3.5]}\n"
        "  - {name: doubtful, package: torch-scatter, torch: 1.13.1, cuda: 11.8, arch: [6.1]}\n"
        "  - {name: bad, torch: 1.13.1, cuda: 11.8, gcc: 12, arch: [3.5]}\n"
    )
    return path


def test_a_refused_entry_exits_2_with_its_line_and_fix(cli, matrix):
    code, out, _ = cli("matrix", "check", "-f", matrix)
    assert code == 2
    assert "matrix.yaml:5: bad-" in out
    assert "\n  Use gcc: 11.\n" in out
    assert out.endswith("Checked 3 entries: 1 refused, 1 with warnings.\n")


def test_warnings_exit_0_and_defaults_are_shown(cli, matrix):
    code, out, _ = cli("matrix", "check", "good", "doubtful", "-f", matrix)
    assert code == 0
    assert "ok (defaults: cudnn 8.4, gcc 11, python 3.10)" in out


def test_json_lists_every_entry(cli, matrix):
    code, out, _ = cli("matrix", "check", "--json", "-f", matrix)
    found = [[(p["severity"], p["cause"]) for p in row["problems"]] for row in json.loads(out)]
    assert code == 2
    assert found == [[], [("warning", "cuda-mismatch")], [("error", "gcc-too-new")]]


def test_an_extension_of_a_cpu_torch_has_no_default_arch(cli, matrix):
    matrix.write_text(
        "builds:\n"
        "  - {name: own, torch: 1.13.1, cuda: none}\n"
        "  - {name: ext, package: torch-scatter, torch: {build: own}}\n"
    )
    _, out, _ = cli("matrix", "check", "--json", "-f", matrix)
    assert [row["defaults"] for row in json.loads(out)] == [{"gcc": "11", "python": "3.10"}] * 2
