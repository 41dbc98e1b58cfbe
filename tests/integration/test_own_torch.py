"""The path of a PyTorch build and of `{build: NAME}`, with a quick stand-in source."""

import json
import shutil
import zipfile

import pytest

from builder.compat.recipes import recipe_for
from builder.pipeline.planning import load_plan
from tests.integration.driving import FIXTURES, statuses

MATRIX = """\
version: 1
builds:
  - {name: own, torch: v2.6.0, source: ./torch, cuda: none, gcc: 13, python: 3.12, profile: lean}
  - name: plain
    package: plain
    source: ./ext
    torch: {build: own}
    test: python -c 'import plain, torch; assert "/torch.libs/" in open("/proc/self/maps").read()'
"""


@pytest.fixture
def project(locked_plain):
    shutil.copytree(FIXTURES / "torch", locked_plain.folder / "torch")
    locked_plain.write("matrix.yaml", MATRIX)
    for folder in recipe_for(
        load_plan(locked_plain.folder / "matrix.yaml", ["own"]).entries[0]
    ).needs:
        (locked_plain.folder / "torch" / folder).mkdir(parents=True, exist_ok=True)
        locked_plain.write(f"torch/{folder}/README", "")
    return locked_plain


def test_an_extension_is_built_against_the_torch_before_it(project, torchbuild):
    assert statuses(torchbuild.build(project, "plain")) == ["built", "built"]
    wheel = project.output("*.whl", "own")
    assert wheel.name.startswith("torch-2.6.0+cpu.gcc13-cp312")
    with zipfile.ZipFile(wheel) as archive:
        assert any(name.startswith("torch.libs/libopenblas") for name in archive.namelist())
    locked = project.manifest("plain")["lock"]["packages"]["wheels"]
    assert project.manifest("own")["wheel"]["sha256"] in [each["sha256"] for each in locked]
    assert statuses(torchbuild.build(project)) == ["cached", "cached"]


def test_an_extension_is_skipped_when_its_torch_fails(project, torchbuild):
    project.write("torch/dot.c", "broken\n")
    entries = json.loads(torchbuild.build(project, code=1).stdout)["entries"]
    assert [entry["status"] for entry in entries] == ["failed", "skipped"]
    assert entries[1]["cause"] == "torch-build-failed"
