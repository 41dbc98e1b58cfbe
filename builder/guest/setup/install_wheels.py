"""Unpacks the wheels in /wheels into a volume: `run.py setup.install_wheels FOLDER [PACKAGE...]`.

FOLDER is where the volume is mounted: at the site, at one package's folder in it, or at the site of
CUDA's libraries. The site comes last, with the volumes of the others mounted as the PACKAGEs.
"""

import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

from installer import install
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelContentElement, WheelFile

from builder.guest.places import CUDA_SITE, PYTHON, SHARED_FOLDER_EXIT, SITE

_WHEELS = Path("/wheels")
_OUTSIDE = ".torchbuild"
"""The folder of a package's volume with what its wheel installs outside the package."""
# The volume is read-only later, so the modules that every build loads are compiled now.
_BACK_ENDS = [
    "scikit_build_core.build.wheel",
    "setuptools.build_meta",
    "setuptools.command.bdist_wheel",
    "setuptools.command.build_py",
    "setuptools.command.install",
    "setuptools.command.install_egg_info",
    "setuptools.command.install_lib",
]
_PIP = [
    "pip._internal.cli.main",
    "pip._internal.commands.install",
    "pip._internal.metadata.importlib",
    "pip._internal.operations.install.wheel",
    "pip._internal.resolution.resolvelib.resolver",
]
_FOR_TORCH = ["packaging.version", "torchgen.model", "typing_extensions"]
_LOADED_PACKAGES = ("numpy", "torch")
_NEVER_LOADED = r"/(tests|_internal|_inductor|_dynamo|onnx|f2py|\.torchbuild)/"
_IMPORT_MODULES = """
import sys
for name in sys.argv[1:]:
    try:
        __import__(name)
    except Exception:
        pass
"""
_SPARE_LIBRARY = re.compile(r"nvidia/.*/libnvrtc(-builtins)?\.alt\.so[.\d]*")
"""A second build of NVRTC, of 110 MB, which nothing links or loads."""


class _Wheel(WheelFile):
    def get_contents(self) -> Iterator[WheelContentElement]:
        return (each for each in super().get_contents() if not _SPARE_LIBRARY.fullmatch(each[0][0]))


def _writes_into(wheel: Path, folders: Sequence[Path]) -> bool:
    with zipfile.ZipFile(wheel) as archive:
        names = [re.sub(r"^[^/]+\.data/\w+/", "", name) for name in archive.namelist()]
    prefixes = tuple(f"{folder.relative_to(SITE)}/" for folder in folders)
    return any(name.startswith(prefixes) for name in names)


def _install(wheel: Path, site: Path) -> None:
    with _Wheel.open(wheel) as source:
        scheme = {"purelib": site, "platlib": site, "data": site, "scripts": site / "bin"}
        scheme["headers"] = site / "include" / source.distribution
        destination = SchemeDictionaryDestination(
            {name: str(path) for name, path in scheme.items()},
            interpreter=str(PYTHON),
            script_kind="posix",
            overwrite_existing=True,
        )
        install(source, destination, {})
    wheel.unlink()


def install_all(site: Path, shared: Sequence[Path] = ()) -> None:
    """Install each wheel in /wheels, and delete its file. Exit at one that writes to `shared`."""
    for wheel in sorted(_WHEELS.glob("*.whl")):
        if _writes_into(wheel, shared):
            sys.exit(SHARED_FOLDER_EXIT)
        _install(wheel, site)


def fill_cuda(site: Path) -> None:
    """Install NVIDIA's wheels side by side. The only files that they share are empty."""
    wheels = sorted(_WHEELS.glob("*.whl"), key=lambda wheel: -wheel.stat().st_size)
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            # installer fails if another thread has just made the folder that it found missing.
            for name in archive.namelist():
                if name.startswith("nvidia/") and ".." not in name:
                    (site / name).parent.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(_install, wheels, repeat(site)))


def fill_package(folder: Path) -> None:
    """Install a wheel of which only `folder` lies in the volume, and keep its other files there."""
    install_all(SITE)

    def own(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(parent, name) == folder]

    shutil.copytree(SITE, folder / _OUTSIDE, ignore=own, dirs_exist_ok=True)


def _link_if_absent(source: str | Path, link: str | Path) -> None:
    if not Path(link).exists():
        Path(link).symlink_to(source)


def _add_outside_files(package: Path) -> None:
    for entry in (package / _OUTSIDE).iterdir():
        # Bundled libraries are large, and look only in their own folder, so a link serves.
        if entry.suffix == ".libs":
            _link_if_absent(entry, SITE / entry.name)
        elif entry.is_dir():
            shutil.copytree(entry, SITE / entry.name, dirs_exist_ok=True)
        else:
            shutil.copy(entry, SITE)


def _link_cuda() -> None:
    """Link CUDA's libraries into the site: file by file, where another wheel shares the folder."""
    for entry in CUDA_SITE.iterdir():
        if (own := SITE / entry.name).is_dir():
            shutil.copytree(entry, own, copy_function=_link_if_absent, dirs_exist_ok=True)
        else:
            _link_if_absent(entry, own)


def fill_site(packages: Sequence[Path]) -> None:
    """Install everything in /wheels, and join the other volumes to it."""
    for package in packages:
        _add_outside_files(package)
    install_all(SITE, packages)
    # What is left are sdists in pure Python, and the wheels above hold what builds them.
    if sdists := sorted(_WHEELS.glob("*")):
        options = ["--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", str(_WHEELS)]
        subprocess.run([PYTHON, "-m", "pip", "wheel", *options, *sdists], check=True)
        install_all(SITE, packages)
    _link_cuda()


def _import(modules: Sequence[str]) -> None:
    subprocess.run([PYTHON, "-c", _IMPORT_MODULES, *modules], check=True)


def main(folder: Path, *packages: Path) -> None:
    if folder == CUDA_SITE:
        fill_cuda(folder)
    elif folder == SITE:
        fill_site(packages)
        # A torch in a volume of its own was compiled there.
        torch = _FOR_TORCH if SITE / "torch" in packages else ["torch.utils.cpp_extension"]
        with ThreadPoolExecutor() as pool:
            list(pool.map(_import, ([*_BACK_ENDS, *torch], _PIP)))
    else:
        fill_package(folder)
        if folder.name in _LOADED_PACKAGES:
            # A file that this Python cannot parse is no fault: the build would not import it.
            options = ["-qq", "-j0", "-x", _NEVER_LOADED]
            subprocess.run([PYTHON, "-I", "-S", "-m", "compileall", *options, folder], check=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
