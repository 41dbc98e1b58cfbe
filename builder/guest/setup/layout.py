"""Gives every toolchain the same layout: `run.py setup.layout CUDA_FROM GCC_FROM GCC`.

/opt/cuda links to the build's CUDA toolkit, /opt/compilers/bin holds the real compilers, and
/opt/shims holds their shims.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from builder.guest.places import (
    COMPILERS,
    CONDA,
    CUDA,
    CUDA_SITE,
    IMITATED_GPU,
    OLD_RUNTIME,
    PYTHON,
    RUN,
    SHIMS,
    SITE,
    SYSTEM,
    TOOLS,
    fail,
)

_TRIPLET = "x86_64-conda-linux-gnu-"
_DEBIAN_SOURCES = {"nvidia-cuda-toolkit", "cub", "libthrust"}
_DEBIAN_FOLDERS = {
    "/usr/include": "include",
    "/usr/lib/x86_64-linux-gnu": "lib64",
    "/usr/bin": "bin",
    "/usr/lib/nvidia-cuda-toolkit/libdevice": "nvvm/libdevice",
}
_SYSTEM_FOLDERS = {
    "/usr/include/x86_64-linux-gnu": "include",
    "/usr/include": "include",
    "/usr/lib/x86_64-linux-gnu": "lib",
}
_WHEEL_FOLDERS = {
    **{f"lib{name}": name for name in ("cublas", "cufft", "curand", "cusolver", "cusparse")},
    "libnvblas": "cublas",
    "libnvrtc": "cuda_nvrtc",
}
"""By the start of a library's name, its folder in NVIDIA's wheels before CUDA 13."""
_TOOLCHAIN_PACKAGE = re.compile(r"libc6|linux-libc|libcrypt-|libstdc|libgcc|nvidia|cuda|libcu[bd+]")


def link(path: Path, target: Path) -> None:
    """Create a symbolic link at `path`, unless something is already there."""
    if not path.is_symlink() and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)


def link_all(folder: Path, targets: Iterable[Path]) -> None:
    for target in targets:
        link(folder / target.name, target)


def write_launcher(path: Path, command: str) -> None:
    """Write a shell script at `path` that runs `command` with the script's arguments."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    path.chmod(0o755)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _link_package_files(packages: Iterable[str], folders: Mapping[str, str], root: Path) -> None:
    """Link the files of Debian packages under `root`. `folders` maps each source to a subfolder."""
    for file in map(Path, _output("dpkg-query", "-L", *packages).splitlines()):
        for folder, inside in folders.items():
            if file.is_relative_to(folder) and file.is_file():
                link(root / inside / file.relative_to(folder), file)


def link_debian_toolkit() -> None:
    """Link Debian's CUDA into /opt/cuda, without the system files that share its folders."""
    listing = _output("dpkg-query", "-Wf", "${source:Package} ${binary:Package}\n").splitlines()
    packages = [line.split()[1] for line in listing if line.split()[0] in _DEBIAN_SOURCES]
    _link_package_files(packages, _DEBIAN_FOLDERS, CUDA)


def link_toolkit(toolkit: Path, programs: Path) -> None:
    """Link a toolkit's headers and libraries, and the tools under `programs`, into /opt/cuda."""
    link_all(CUDA / "include", toolkit.glob("include/*"))
    link_all(CUDA / "lib64", [*toolkit.glob("lib64/*"), *toolkit.glob("lib/*")])
    link_all(CUDA / "bin", programs.glob("bin/*" if programs == toolkit else "bin/cu*"))
    link_all(CUDA, [*programs.glob("nvvm"), *toolkit.glob("extras"), *toolkit.glob("version.*")])


def link_wheel_libraries(prefix: Path, wheels: Path) -> None:
    """Give each of conda's links whose library was left out a target in torch's CUDA wheels."""
    folder = prefix / "targets/x86_64-linux/lib"
    major = (folder / "libcudart.so").resolve().name.split(".")[2]

    def supply(part: str, soname: str, *other_names: str) -> None:
        library = wheels / (part if major == "12" else f"cu{major}") / "lib" / soname
        for name in (soname, *other_names):
            link(folder / name, library)
            link(prefix / "lib" / name, library)

    for missing in [path for path in folder.glob("*.so") if not path.exists()]:
        own = (name for start, name in _WHEEL_FOLDERS.items() if missing.name.startswith(start))
        if (part := next(own, None)) is None:
            continue
        target = missing.readlink().name
        version = target.removeprefix(f"{missing.name}.").split(".")
        soname = ".".join([missing.name, *version[: 2 if "builtins" in target else 1]])
        supply(part, soname, target)
        if part == "cusparse":
            # The linker seeks what cuSPARSE needs beside its link.
            supply("nvjitlink", f"libnvJitLink.so.{major}")


def place_cudnn_folder(view: Path) -> None:
    """Link `cudnn-lib` to cuDNN's real folder: torch up to 1.2 refuses a folder of links."""
    for library in sorted((view / "lib64").glob("libcudnn.so.*")):
        link(view / "cudnn-lib", library.resolve().parent)


def place_cuda(origin: str) -> None:
    """Assemble /opt/cuda from the toolkit that `origin` installed, with the shim as its nvcc."""
    if origin == "debian":
        link_debian_toolkit()
        nvcc = Path("/usr/bin/nvcc")
    elif origin == "conda":
        link_wheel_libraries(CONDA, CUDA_SITE / "nvidia")
        link_toolkit(CONDA / "targets/x86_64-linux", CONDA)
        link_all(CUDA / "bin", [CONDA / "bin" / name for name in ("ptxas", "nvlink", "fatbinary")])
        nvcc = CONDA / "bin/nvcc"
    else:
        home = "/opt/cuda-installed" if origin == "runfile" else "/usr/local/cuda"
        nvcc = Path(shutil.which("nvcc", path=f"{home}/bin") or shutil.which("nvcc") or home)
        if not nvcc.is_file():
            fail("cuda-not-found", "The image has no nvcc. Use a `devel` image as the base.")
        nvcc = nvcc.resolve()
        link_toolkit(nvcc.parent.parent, nvcc.parent.parent)
    for prefix in (CONDA, Path("/usr")):
        for name in ("cudnn", "nccl", "cublas"):
            link_all(CUDA / "include", prefix.glob(f"include/{name}*.h"))
            for folder in ("lib", "lib64", "lib/x86_64-linux-gnu"):
                link_all(CUDA / "lib64", prefix.glob(f"{folder}/lib{name}*"))
    link(CUDA / "lib", CUDA / "lib64")
    place_cudnn_folder(CUDA)
    # nvcc finds its toolkit from the path by which it was called, so a link will not do.
    write_launcher(COMPILERS / "bin/nvcc", str(nvcc))
    write_launcher(CUDA / "bin/nvcc", f"{RUN} shim.main nvcc")
    write_launcher(COMPILERS / "repeatable-nvcc", f"{RUN} shim.repeatable_nvcc")


def _system_compiler(name: str, version: str) -> Path:
    """Find the image's gcc or g++ of this version, or fail."""
    major = version.split(".")[0]
    toolsets = Path("/opt/rh").glob(f"*toolset-{major}/root/usr/bin/{name}")
    for found in (*map(shutil.which, (f"{name}-{version}", f"{name}-{major}")), *toolsets):
        if found:
            return Path(found)
    plain = shutil.which(name)
    if not plain or _output(plain, "-dumpversion").strip().split(".")[0] != major:
        fail("gcc-missing", f"The image has no {name} {version}.")
    return Path(plain)


def place_compilers(origin: str, version: str) -> None:
    """Link the real compilers into /opt/compilers/bin, and write their shims."""
    if origin == "conda":
        for tool in CONDA.glob(f"bin/{_TRIPLET}*"):
            link(COMPILERS / "bin" / tool.name.removeprefix(_TRIPLET), tool)
        place_system_libraries()
    else:
        for name in ("gcc", "g++"):
            link(COMPILERS / "bin" / name, _system_compiler(name, version))
    for name, real in {"gcc": "gcc", "cc": "gcc", "g++": "g++", "c++": "g++"}.items():
        write_launcher(SHIMS / name, f"{RUN} shim.main {real}")
    link_all(SHIMS, [TOOLS / name for name in ("make", "git", "patchelf", "ccache")])


def place_system_libraries() -> None:
    """Expose the system's headers and libraries to conda's gcc, which has its own C library."""
    if not shutil.which("dpkg-query"):
        return
    packages = _output("dpkg-query", "-Wf", "${binary:Package}\n").split()
    wanted = [name for name in packages if "-dev" in name and not _TOOLCHAIN_PACKAGE.match(name)]
    if wanted:
        _link_package_files(wanted, _SYSTEM_FOLDERS, SYSTEM)


def place_old_runtime() -> None:
    """Write a linker script that takes an old libstdc++ first, and the static one for the rest."""
    old = max(OLD_RUNTIME.rglob("libstdc++.so.6.*"), default=None, key=str)
    if old is None:
        return
    compiler, folder = COMPILERS / "bin/g++", OLD_RUNTIME / "link"
    folder.mkdir()
    # From gcc 13, <iostream> names a symbol that would pull in a second std::cout.
    (folder / "streams.cpp").write_text(
        "#include <ios>\n"
        'namespace std { __attribute__((visibility("hidden"))) void ios_base_library_init() {} }\n'
        "static std::ios_base::Init streams;\n"
    )
    _output(compiler, "-O2", "-fPIC", "-c", folder / "streams.cpp", "-o", folder / "streams.o")
    _output(COMPILERS / "bin/ar", "rcsD", folder / "streams.a", folder / "streams.o")
    static = _output(compiler, "-print-file-name=libstdc++.a").strip()
    (folder / "libstdc++.so").write_text(f'GROUP("{old}" "{folder}/streams.a" "{static}")\n')


def place_python() -> None:
    """Give Python's headers an unversioned path, and add /opt/site to its module search path."""
    prefix = PYTHON.parent.parent
    for folder in prefix.glob("include/python*"):
        if re.fullmatch(r"python\d\.\d+[a-z]*", folder.name):
            link(prefix / "include/python", folder)
            if "<crypt.h>" in (folder / "Python.h").read_text():
                link_all(folder, prefix.glob("include/crypt.h"))
    for folder in prefix.glob("lib/python*/site-packages"):
        (folder / "torchbuild.pth").write_text(f"import site; site.addsitedir('{SITE}')\n")
    shutil.rmtree(prefix / "compiler_compat", ignore_errors=True)


def main(cuda_from: str, gcc_from: str = "", gcc: str = "") -> None:
    place_python()
    if cuda_from == "clean":
        return
    for folder in PYTHON.parent.parent.glob("lib/python*/site-packages"):
        shutil.copy(Path(__file__).with_name("sorted_listings.py"), folder)
        (folder / "sorted_listings.pth").write_text("import sorted_listings\n")
        shutil.copy(Path(__file__).with_name("imitated_gpu.py"), folder)
        hook = f"import os; '{IMITATED_GPU}' in os.environ and __import__('imitated_gpu').install()"
        (folder / "imitated_gpu.pth").write_text(f"{hook}\n")
    place_compilers(gcc_from, gcc)
    place_old_runtime()
    if cuda_from != "none":
        place_cuda(cuda_from)


if __name__ == "__main__":
    main(*sys.argv[1:])
