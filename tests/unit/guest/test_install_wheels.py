"""Joining the volumes of large packages and of CUDA's libraries to the site."""

import zipfile

import pytest

from builder.guest.places import SHARED_FOLDER_EXIT
from builder.guest.setup import install_wheels


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    for name in ("SITE", "CUDA_SITE", "_WHEELS"):
        (tmp_path / name).mkdir()
        monkeypatch.setattr(install_wheels, name, tmp_path / name)
    return tmp_path / "SITE"


def offer(name, *files):
    info = f"{name}-1.dist-info"
    members = dict.fromkeys(files, name) | {
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(install_wheels._WHEELS / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for member, text in members.items():
            wheel.writestr(member, text)


def test_the_site_has_all_of_a_package_whose_folder_is_mounted(site, tmp_path):
    package = site / "space/big"
    offer("big", "space/big/a.py", "space/beside.py", "big.libs/libx.so", "top.py")
    install_wheels.fill_package(package)
    # Only the package's folder outlives its container.
    site.rename(tmp_path / "gone")
    package.parent.mkdir(parents=True)
    (tmp_path / "gone/space/big").rename(package)
    offer("small", "space/small.py")
    install_wheels.fill_site([package])
    for name in ("space/big/a.py", "space/beside.py", "big.libs/libx.so", "top.py"):
        assert (site / name).read_text() == "big"
    assert (site / "big-1.dist-info/WHEEL").is_file() and (site / "space/small.py").is_file()


@pytest.mark.parametrize("file", ["big/added.py", "small-1.data/platlib/big/added.py"])
def test_no_wheel_writes_into_a_shared_package(site, file):
    offer("big", "big/a.py")
    install_wheels.fill_package(site / "big")
    offer("small", "bigger/b.py", file)
    with pytest.raises(SystemExit) as caught:
        install_wheels.fill_site([site / "big"])
    assert caught.value.code == SHARED_FOLDER_EXIT
    assert not (site / "big/added.py").exists()


@pytest.mark.parametrize("other", ["other/a.py", "nvidia/cu13/lib/libother.so"])
def test_cudas_libraries_are_found_whatever_else_lies_in_their_folder(site, other):
    offer("cublas", "nvidia/cu13/lib/libcublas.so")
    install_wheels.main(install_wheels.CUDA_SITE)
    offer("other", other)
    install_wheels.fill_site([])
    assert [path.read_text() for path in (site / "nvidia").rglob("libcublas.so")] == ["cublas"]
    assert (site / other).is_file() and not (install_wheels.CUDA_SITE / other).exists()
