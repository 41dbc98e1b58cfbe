"""The path of a PyTorch build and of `{build: NAME}`, with a quick stand-in source."""

import json
import re
import shutil
import zipfile

import pytest

from builder.lock.planning import load_plan
from builder.recipes.recipe import recipe_for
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
    with zipfile.ZipFile(project.output("*.whl", "plain")) as archive:
        (metadata,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        assert b"Requires-Dist: torch==2.6.0\n" in archive.read(metadata)
    locked = project.manifest("plain")["lock"]["packages"]["wheels"]
    assert project.manifest("own")["wheel"]["sha256"] in [each["sha256"] for each in locked]
    assert statuses(torchbuild.build(project)) == ["cached", "cached"]


def test_an_extension_is_skipped_when_its_torch_fails(project, torchbuild):
    project.write("torch/dot.c", "broken\n")
    entries = json.loads(torchbuild.build(project, code=1).stdout)["entries"]
    assert [entry["status"] for entry in entries] == ["failed", "skipped"]
    assert entries[1]["cause"] == "torch-build-failed"


PROBE = """\
import subprocess
subprocess.run(["bash", "-ec", '''
export CCACHE_RECACHE=1 CCACHE_DEBUG=1
echo 'int twice(int n) { return 2 * n; }' > probe.c
LD_DEBUG=bindings gcc -v -O2 -c probe.c -o tuned.o 2>&1 | grep -E 'GGC heur|cc1 .*huge-pages'
for flag in -O2 -g; do
    gcc $flag -c probe.c -o tuned.o
    /opt/compilers/bin/gcc $flag -c probe.c -o plain.o
    cmp tuned.o plain.o
done
grep -ahE '^-(O2|-param)' tuned.o.*ccache-input-text | sed 's/^/in the key: /'
'''], check=True)
"""


def test_torch_is_compiled_with_tuned_memory_into_the_same_objects(project, torchbuild):
    project.write("torch/setup.py", PROBE + (FIXTURES / "torch/setup.py").read_text())
    assert statuses(torchbuild.build(project, "own")) == ["built"]
    log = project.output("build.log", "own").read_text()
    assert re.search(r"GGC heuristics: .*ggc-min-heapsize=524288", log)
    assert re.search(r"/cc1 .* to /build/state/huge-pages\.so .* symbol .mmap", log)
    assert set(re.findall(r"in the key: (\S+)", log)) == {"-O2"}


@pytest.mark.extended
def test_an_extension_is_rehearsed_only_once_its_torch_has_a_wheel(project, torchbuild):
    project.write("torch/notes.txt", str(project.folder))
    result = torchbuild.build(project, "--rehearse")
    assert statuses(result) == ["rehearsed", "skipped"]
    assert "its torch has no wheel" in result.stderr
    torchbuild.build(project, "own")
    assert statuses(torchbuild.build(project, "--rehearse")) == ["cached", "rehearsed"]
