"""What `install` does to an environment. Builds run in the fake runtime."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest

from builder.commands.shell import find_workspace
from builder.errors import InputError
from builder.lock.planning import load_plan
from builder.model.events import ignore
from builder.pipeline.run import Options, Run
from tests.unit.commands.install.fake_machine import wheel_members, write_files
from tests.unit.fake_runtime import Exit
from tests.unit.mirror_fixtures import Site

FOLDER = {"setup.py": "import torch\nsetup(name='ext')", "a.cpp": "1"}


def compiled(container):
    """Leave an installable wheel whose module holds the text of the source's file."""
    members = {
        "ext.py": f"VALUE = {container.read('/build/pristine/a.cpp').decode()}",
        "ext-1.0.dist-info/torchbuild.json": container.read("/build/inputs/recipe.json"),
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        for name, data in wheel_members("ext", "1.0", members, ["torch==2.11.0"]).items():
            wheel.writestr(name, data)
    container.write("/build/out/ext-1.0-py3-none-any.whl", content.getvalue())
    container.write("/build/out/usage.json", b'{"cache": {}, "peak_memory": 1}')


@pytest.fixture
def folder(machine, project):
    machine.put_torch("2.11.0+cpu", None)
    return write_files("ext", FOLDER).resolve()


def test_a_pure_package_comes_with_its_dependencies_and_torch_stays(machine):
    machine.put_torch()
    machine.wheel("torch", "2.12.0")
    machine.wheel("pure", "1.0", None, "torch", "lib")
    machine.wheel("lib", "1.0")
    machine.wheel("greedy", "1.0", None, "torch>=2.12", "other")
    machine.wheel("other", "1.0")
    code, out, err = machine.install("pure")
    assert (code, out) == (0, "pure 1.0: installed\n  import passed: pure\n"), err
    assert machine.install("pure")[1] == "pure 1.0: already installed\n"
    assert machine.install("greedy")[0] == 1
    assert machine.versions() == ["lib-1.0", "pure-1.0", "torch-2.11.0"]


def test_a_package_that_does_not_import_fails(machine):
    machine.wheel("broken", "1.0", {"broken/__init__.py": "raise OSError('no such library')"})
    for _ in range(2):
        code, out, _ = machine.install("broken")
        assert code == 1 and "no such library" in out


def test_a_folder_is_built_once_and_again_after_an_edit(machine, folder, engine):
    def changed():
        code, out, err = machine.install(folder, "--json")
        assert code == 0, out + err
        return json.loads(out)["packages"][0]["changed"]

    engine.script("compile", [compiled], [compiled])
    assert [changed(), changed()] == [True, False]
    (folder / "a.cpp").write_text("2")
    assert changed()
    assert (machine.site / "ext.py").read_text() == "VALUE = 2"
    assert len(engine.ran("compile")) == 2


def test_a_failed_build_installs_nothing(machine, folder, engine):
    machine.wheel("pure", "1.0")
    engine.script("compile", ["a.cpp:1:1: error: no", Exit(1)])
    code, _, err = machine.install("pure", folder)
    assert code == 1 and "Nothing was installed" in err
    assert machine.versions() == ["torch-2.11.0+cpu"]


def test_save_writes_a_matrix_and_its_lock_and_replaces_no_file(machine, folder, engine, cli):
    machine.builds(folder, "--save", "mine.yaml")
    plan = load_plan(Path("mine.yaml"), None)
    assert [entry.id for entry in plan.entries] == list(plan.locks)
    assert not engine.ran("compile")
    before = Path("matrix.yaml").read_text()
    assert "exists" in machine.refusal(folder, "--save", "matrix.yaml")
    assert Path("matrix.yaml").read_text() == before


def test_what_torch_depends_on_stays_too(machine):
    no_gpu = {"torch/__init__.py": "class cuda: is_available = bool"}
    machine.wheel("torch", "2.11.0", no_gpu, "nccl==1.0")
    for version in ("1.0", "2.0"):
        machine.wheel("nccl", version)
    machine.wheel("greedy", "1.0", None, "nccl>=2")
    assert machine.install("torch==2.11.0")[0] == 0
    assert machine.install("greedy")[0] == 1
    assert machine.versions() == ["nccl-1.0", "torch-2.11.0"]


def test_a_torch_from_another_folder_is_not_installed_again(machine, tmp_path):
    own, machine.site = machine.site, tmp_path / "elsewhere"
    machine.put_torch()
    (own / "more.pth").write_text(str(machine.site))
    machine.site = own
    machine.wheel("pure", "1.0", None, "torch")
    assert machine.install("pure")[0] == 0
    assert machine.versions() == ["pure-1.0"]


@pytest.mark.parametrize(
    ("status", "said"),
    [(403, "for lib: it answers HTTP 403."), (503, "HTTP 503. It is skipped in this run.")],
)
def test_a_failing_extra_index_is_a_warning(machine, monkeypatch, status, said):
    machine.put_torch()
    machine.wheel("pure", "1.0", None, "lib")
    machine.wheel("lib", "1.0")
    with Site() as extra:
        extra.absent = status
        monkeypatch.delenv("TORCHBUILD_PYPI_MIRROR")
        monkeypatch.setenv("PIP_INDEX_URL", str(machine.index))
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", extra.url)
        code, _, err = machine.install("pure")
        extra.shutdown()
    assert (code, machine.versions()) == (0, ["lib-1.0", "pure-1.0", "torch-2.11.0"]), err
    assert err.count(said) == 1


def test_the_shell_that_a_failed_install_names_is_found_from_any_folder(machine, folder, engine):
    engine.script("compile", [Exit(1)])
    err = machine.install(folder, "--arch", "9.0")[2]
    assert "--save matrix.yaml" in err
    entry = re.search(r"torchbuild shell (\S+)", err)[1]
    with Run(Options(), ignore) as run:
        assert find_workspace(run, None, entry).id == entry
        with pytest.raises(InputError):
            find_workspace(run, Path("other.yaml"), entry)
