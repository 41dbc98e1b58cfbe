"""What `install` decides to do."""

import subprocess
import zipfile
from pathlib import Path

import pytest

from builder.commands.install.requirement_files import read_requirement_file
from builder.commands.wanted import parse_wanted
from builder.errors import InputError
from tests.unit.commands.install.fake_machine import PYTHON, TAG, cuda_project, write_files
from tests.unit.wheel_samples import Make

ARCH = ("--arch", "8.6")


class Cuda13(Make):
    @staticmethod
    def cubin(sm=70):
        return Make.cubin(sm, toolkit=130)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Ext[b,a] >=1 ; os_name=='nt'", {"requirement": "Ext>=1", "extras": ("a", "b")}),
        (
            "git+ssh://git@host.example/a.git@dev/x#subdirectory=py&egg=ext",
            {
                "source": {"git": "ssh://git@host.example/a.git", "ref": "dev/x"},
                "subdirectory": "py",
                "requirement": "ext",
            },
        ),
        ("ext @ git+file:///a%20b", {"source": {"git": "/a b", "ref": "HEAD"}}),
        (
            "https://host.example/a.zip#sha256=0",
            {"source": {"url": "https://host.example/a.zip", "sha256": "0"}},
        ),
        ("/[dev]", {"source": "/", "extras": ("dev",)}),
    ],
)
def test_requests_are_read_as_pip_reads_them(text, fields):
    wanted = parse_wanted(text)
    assert {name: getattr(wanted, name) for name in fields} == fields


@pytest.mark.parametrize(
    "text",
    [
        "./absent",
        "a.tar.gz",
        "https://u:secret@host.example/a",
        "a b",
        "file:///x ; bad marker",
        "git+https://h.example/a?t=secret#egg=a b",
    ],
)
def test_a_bad_request_is_refused_without_its_password(text):
    with pytest.raises(InputError) as raised:
        parse_wanted(text)
    assert "secret" not in str(raised.value)


def test_a_requirements_file_as_windows_saves_it(tmp_path):
    (tmp_path / "a.txt").write_text("one \\\r\n >=1 # why\r\n\r\n-r b.txt\r\n", "utf-16")
    (tmp_path / "b.txt").write_text("-r a.txt\ntwo")
    found = read_requirement_file(tmp_path / "a.txt")
    assert [each.requirement for each in found] == ["one>=1", "two"]
    (tmp_path / "b.txt").write_text("two\n--extra-index-url https://host.example")
    with pytest.raises(InputError, match=r"(?s)b\.txt:2: .*PIP_EXTRA_INDEX_URL"):
        list(read_requirement_file(tmp_path / "a.txt"))


@pytest.mark.parametrize(
    ("version", "cuda", "spelling"),
    [("2.11.0", "13.0", "2.11.0"), ("2.7.1+cu118", "11.8", "2.7.1+cu118")],
)
def test_an_sdist_is_built_for_the_environment_and_the_gpu(machine, version, cuda, spelling):
    machine.put_torch(version, cuda)
    for release in ("1.0", "1.1"):
        machine.sdist("ext", release, cuda_project("ext"))
    build = {"name": "ext", "package": "ext==1.1", "torch": spelling, "python": PYTHON}
    assert machine.builds("ext", "--gpu", "RTX 4090") == [build | {"arch": ["8.9"]}]
    assert machine.builds("ext<2", "EXT!=1.1", *ARCH)[0]["package"] == "ext==1.0"
    assert machine.builds("ext; python_version < '3'") == []


def test_what_cannot_work_is_refused_before_anything_is_built(machine):
    machine.sdist("ext", "1.0", cuda_project("ext"))
    assert "Add torch to this command" in machine.refusal("ext", *ARCH)
    machine.put_torch()
    assert "--gpu" in machine.refusal("ext")
    too_old = machine.refusal("ext", "--gpu", "GTX 780")
    assert "3.5" in too_old and "matrix.yaml" not in too_old
    assert "no release of absent" in machine.refusal("absent")


def test_a_conda_torch_is_refused_and_a_nightly_is_packed_into_a_wheel(machine):
    machine.sdist("ext", "1.0", cuda_project("ext"))
    nightly = "2.11.0.dev20260101+cu130"
    machine.put_torch(nightly, installer="conda")
    assert "conda" in machine.refusal("ext", *ARCH)
    machine.put_torch(nightly)
    wheel = Path(machine.builds("ext", *ARCH)[0]["torch"])
    assert wheel.name == f"torch-{nightly}-{TAG}.whl"
    assert "torch/lib/libc10.so" in zipfile.ZipFile(wheel).namelist()


def test_cuda_without_torch_and_torch_without_cuda(machine):
    plain = {"setup.py": "setup(name='raw', ext_modules=nvcc())", "kernel.cu": ""}
    machine.sdist("raw", "1.0", plain)
    assert machine.builds("raw", *ARCH)[0]["torch"] == "none"
    machine.put_torch("2.11.0+cpu", None)
    machine.sdist("ext", "1.0", cuda_project("ext"))
    (build,) = machine.builds("ext")
    assert (build["torch"], build["cuda"], "arch" in build) == ("2.11.0+cpu", "none", False)


def test_folders_archives_and_repositories_are_built(machine):
    machine.put_torch()
    folder = write_files("repo", {f"py/{k}": v for k, v in cuda_project("mine").items()}).resolve()
    assert "subdirectory" in machine.refusal(folder, *ARCH)
    assert machine.builds("./repo/py", *ARCH)[0]["source"] == str(folder / "py")
    archive = machine.sdist("ext", "1.0", cuda_project("ext"))
    assert machine.builds(archive, *ARCH)[0]["package"] == "ext"
    git = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "a"]):
        subprocess.run([*git, *arguments], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    (build,) = machine.builds(f"git+{folder.as_uri()}#subdirectory=py", *ARCH)
    assert (build["package"], build["subdirectory"]) == ("mine", "py")
    assert build["source"] == {"git": str(folder), "ref": commit}
    for kind, ref, kept in (("tag", "v1.2", "v1.2"), ("branch", "1.3", commit)):
        subprocess.run([*git, kind, ref], check=True)
        (build,) = machine.builds(f"git+{folder.as_uri()}@{ref}#subdirectory=py", *ARCH)
        assert build["source"]["ref"] == kept


@pytest.mark.parametrize(
    ("code", "requires", "version", "is_built"),
    [
        ("sm_86", "torch==2.11.0", "1.0", False),
        ("sm_86", "torch", "1.0+pt211cu130", False),
        ("sm_86", "torch", "1.0+pt210cu130", True),
        ("sm_86", "torch>=1.7", "1.0", True),
        ("sm_90", "torch==2.11.0", "1.0", True),
        ("", "torch==2.11.0", "1.0", True),
    ],
)
def test_a_published_wheel_is_used_only_if_it_fits(machine, code, requires, version, is_built):
    machine.put_torch()
    machine.sdist("ext", "1.0", cuda_project("ext"))
    library = Cuda13().library(*filter(None, [code]), needs=["libc10.so", "libcudart.so.13"])
    machine.wheel("ext", version, {"ext/_C.so": library}, requires, tag=TAG)
    assert bool(machine.builds("ext", *ARCH)) is is_built


def test_an_older_wheel_for_this_torch_comes_before_a_build(machine):
    machine.put_torch()
    library = Cuda13().library("sm_86", needs=["libc10.so", "libcudart.so.13"])
    for version, torch in (("1.0", "2.11.0"), ("2.0", "2.12.0")):
        machine.sdist("ext", version, cuda_project("ext"))
        machine.wheel("ext", version, {"ext/_C.so": library}, f"torch=={torch}", tag=TAG)
    assert f"ext-1.0-{TAG}.whl fits" in machine.install("ext", "--dry-run", *ARCH)[2]


def test_torch_is_kept_installed_or_built(machine):
    def plan(*arguments):
        code, _, err = machine.install("--dry-run", *arguments)
        assert code == 0, err
        return err

    machine.put_torch()
    assert "keep torch" in plan("torch", *ARCH)
    assert "the official 2.7.1+cu118" in plan("torch==2.7.1+cu118", *ARCH)
    assert "install torch: the official" in plan("torch", "--gpu", "GTX 1080 Ti")
    torch, vision = machine.builds("torch", "torchvision", "--gpu", "GTX 780")
    assert (torch["profile"], torch["python"]) == ("lean", PYTHON)
    assert vision["torch"] == {"build": "torch"} and "==" in vision["package"]


@pytest.mark.parametrize(
    ("version", "cuda", "arguments"),
    [
        ("2.99.0", "13.0", ("torch", *ARCH)),
        ("2.12.0.dev20260101+cu130", "13.0", ("torch>=2", *ARCH)),
        ("2.11.0", "13.0", ("torch",)),
        ("2.11.0+cpu", None, ("torch==2.11.0+cpu", *ARCH)),
    ],
)
def test_a_torch_stays_unless_it_is_known_not_to_serve(machine, version, cuda, arguments):
    machine.put_torch(version, cuda)
    assert "keep torch" in machine.install("--dry-run", *arguments)[2]


def test_an_extension_is_built_against_a_torch_wheel_of_the_same_command(machine):
    machine.put_torch()
    machine.sdist("ext", "1.0", cuda_project("ext"))
    torch = machine.wheel("torch", "2.7.1", {"torch/version.py": "cuda = '12.6'"}, tag=TAG)
    assert machine.builds("ext", torch, *ARCH)[0]["torch"] == str(torch)


def test_a_stable_abi_torchaudio_is_not_built(machine):
    machine.put_torch()
    library = Cuda13().library("sm_86", needs=["libc10.so", "libcudart.so.13"])
    machine.wheel("torchaudio", "2.11.0", {"torchaudio/_C.so": library}, "torch>=2.11", tag=TAG)
    assert machine.builds("torchaudio", *ARCH) == []


def test_a_folder_gets_what_its_recipe_installs_beside_it(machine, tmp_path):
    machine.put_torch()
    machine.sdist("torch-scatter", "2.1.2", cuda_project("torch_scatter"))
    folder = write_files(tmp_path / "checkout", cuda_project("torch_sparse"))
    builds = machine.builds(folder, "--arch", "9.0")
    assert [build["name"] for build in builds] == ["torch-sparse", "torch-scatter"]


def test_the_estimate_counts_only_the_compilers_that_fit_in_memory(machine, monkeypatch):
    monkeypatch.setattr("builder.host.limits.cpus", lambda: 64)
    monkeypatch.setattr("builder.host.limits.memory", lambda: 64 << 30)
    machine.put_torch()
    machine.sdist("flash-attn", "2.8.3", cuda_project("flash_attn"))
    assert "roughly 33m" in machine.install("flash-attn", "--arch", "9.0", "--dry-run")[2]
