"""Which CUDA libraries come from torch's wheels, and the links that lead to them."""

from types import SimpleNamespace

import pytest

from builder.guest.setup.layout import link_wheel_libraries
from builder.model.borrowed import installed_toolchain
from builder.model.lock import Artifact, ToolchainLock


def artifacts(versions):
    return tuple(
        Artifact(kind="conda", name=name, version=version, file=name, sha256="0" * 64)
        for name, version in versions.items()
    )


def left_out(cuda, wheels, *more, uses_torch=True, builds_torch=False):
    names = ("cuda-cudart", "libcublas", "libcublas-dev", "libcufft", "cuda-nvrtc", *more)
    toolchain = ToolchainLock(
        inputs="0" * 64,
        glibc="2.36",
        cuda_from="conda",
        gcc_from="conda",
        compilers=artifacts(dict.fromkeys(names, cuda)),
    )
    lock = SimpleNamespace(toolchain=toolchain, packages=SimpleNamespace(wheels=artifacts(wheels)))
    entry = SimpleNamespace(uses_torch=uses_torch, builds_torch=builds_torch)
    return set(names) - {each.name for each in installed_toolchain(entry, lock).compilers}


@pytest.mark.parametrize(("cuda", "end"), [("12.8.90", "-cu12"), ("13.0.96", "")])
def test_only_what_torch_brings_for_the_same_cuda_is_left_out(cuda, end):
    wheels = {f"nvidia-{name}{end}": cuda for name in ("cuda-runtime", "cublas", "cuda-nvrtc")}
    assert left_out(cuda, wheels) == {"libcublas", "cuda-nvrtc"}
    assert left_out(f"{cuda[:2]}.9.1", wheels) == set()
    assert left_out(cuda, {}) == set()
    assert left_out(cuda, wheels, uses_torch=False) == set()
    assert left_out(cuda, wheels, builds_torch=True) == set()


def test_nvjitlink_stays_while_a_package_that_needs_it_does():
    def has_it(wheels, *more):
        versions = {f"nvidia-{name}": "13.0.1" for name in ("cuda-runtime", *wheels)}
        return "libnvjitlink" not in left_out("13.0.1", versions, "libnvjitlink", *more)

    assert not has_it(["cufft", "nvjitlink"])
    assert has_it(["nvjitlink"])
    assert has_it(["cufft"])
    assert has_it(["cufft", "nvjitlink"], "libnvjitlink-dev")


@pytest.mark.parametrize(
    ("major", "name", "version", "expected"),
    [
        (13, "libcublasLt.so", "13.1.0.3", "cu13/lib/libcublasLt.so.13"),
        (13, "libnvrtc-builtins.so", "13.0.88", "cu13/lib/libnvrtc-builtins.so.13.0"),
        (12, "libcusolverMg.so", "11.7.3.90", "cusolver/lib/libcusolverMg.so.11"),
        (12, "libnvblas.so", "12.8.4.1", "cublas/lib/libnvblas.so.12"),
        (12, "libnvrtc.so", "12", "cuda_nvrtc/lib/libnvrtc.so.12"),
    ],
)
def test_a_library_is_found_by_its_link_and_by_its_soname(tmp_path, major, name, version, expected):
    folder = tmp_path / "targets/x86_64-linux/lib"
    folder.mkdir(parents=True)
    (folder / f"libcudart.so.{major}.0.1").touch()
    (folder / "libcudart.so").symlink_to(f"libcudart.so.{major}.0.1")
    (folder / name).symlink_to(f"{name}.{version}")
    link_wheel_libraries(tmp_path, tmp_path / "nvidia")
    library = tmp_path / "nvidia" / expected
    links = (folder / name, folder / library.name, tmp_path / "lib" / library.name)
    assert {link.resolve() for link in links} == {library}


@pytest.mark.parametrize(("major", "folder_of_wheel"), [(12, "nvjitlink"), (13, "cu13")])
def test_nvjitlink_is_found_beside_cusparse(tmp_path, major, folder_of_wheel):
    folder = tmp_path / "targets/x86_64-linux/lib"
    folder.mkdir(parents=True)
    (folder / "libcudart.so").symlink_to(f"libcudart.so.{major}.0.1")
    (folder / "libcusparse.so").symlink_to("libcusparse.so.12.6.3.3")
    link_wheel_libraries(tmp_path, tmp_path / "nvidia")
    name = f"libnvJitLink.so.{major}"
    assert (folder / name).resolve() == tmp_path / "nvidia" / folder_of_wheel / "lib" / name
