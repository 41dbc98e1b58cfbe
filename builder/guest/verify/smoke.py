#!/usr/bin/env python3
"""Try a wheel on this machine: does it fit, does it import, and does the GPU run its code?

Run this with the Python (3.6 or newer) that is to use the wheel. It needs no Docker and no CUDA
toolkit. A wheel that is not installed is tried from a temporary copy. Exit code 1 means that a
check failed.
"""

import argparse
import ctypes
import gc
import importlib
import json
import mmap
import os
import platform
import re
import signal
import struct
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"
REFUSED = "refused"  # A failure on one GPU, whose driver does not load the code.
NO_GPU = "not run on a GPU"
NOT_THE_PACKAGE = re.compile(r"(tests?|testing|docs?|examples?|benchmarks?|scripts|setup)(/|\.)")
# Results of the CUDA driver.
STUB_DRIVER, NO_DEVICE, NO_BINARY, NEWER_PTX, NOT_READY = 34, 100, 209, 222, 600
BAD_ARGUMENTS = (700, 710, 716, 717, 719)

Result = Tuple[str, str]
Image = NamedTuple("Image", [("kind", str), ("sm", int), ("suffix", str)])
Module = NamedTuple("Module", [("size", int), ("offset", int), ("images", Tuple[Image, ...])])


class Library:
    """The device code of an ELF file: one module, or fatbin, for each .cu file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        table, step, count, names = struct.unpack_from("<40xQ10xHHH", self.data)
        headers = [struct.unpack_from("<I20xQQ", self.data, table + i * step) for i in range(count)]
        self.sections = {}
        for name, offset, size in headers:
            start = headers[names][1] + name
            self.sections[self.data[start : self.data.find(b"\0", start)]] = (offset, offset + size)
        self.modules = sorted(module for module in self._modules() if module.images)

    def _modules(self) -> Iterator[Module]:
        start, end = self.sections.get(b".nv_fatbin", (0, 0))
        while True:
            start = self.data.find(b"\x50\xed\x55\xba", start, end)
            if start < 0:
                return
            header, body = struct.unpack_from("<6xHQ", self.data, start)
            images, at = [], start + header
            while at < start + header + body:
                kind, head, size, sm, flags = struct.unpack_from("<H2xIQ12xI8xQ", self.data, at)
                suffix = "a" if flags & 0x100000 else "f" if flags & 0x200000 else ""
                if kind in (1, 2):
                    images.append(Image("PTX" if kind == 1 else "cubin", sm, suffix))
                at += max(head, 48) + size
            # A link by nvcc adds a stub with no kernel, which need not suit the GPU.
            small = self.data[start:at] if body < 1 << 16 else b""
            packed_or_ptx = small.count(b"\0.shstrtab\0.strtab\0") < len(images)
            if packed_or_ptx or b".text." in small:
                yield Module(header + body, start, tuple(sorted(images)))
            start += max(header + body, 16)

    def find(self, section: bytes, pattern: bytes) -> List[bytes]:
        """Return every match of a regular expression in one section."""
        return re.compile(pattern).findall(self.data, *self.sections.get(section, (0, 0)))


class Driver:
    """The CUDA driver API. A call returns the driver's result: 0 for success."""

    def __init__(self) -> None:
        self.api = ctypes.CDLL("libcuda.so.1")

    def require(self, function: str, *arguments: Any) -> None:
        """Call a function, and raise if it fails."""
        result = getattr(self.api, function)(*arguments)
        if result:
            raise RuntimeError(f"{function} gave {self.error(result)}")

    def number(self, function: str, *arguments: Any) -> int:
        """Call a function whose first parameter receives an int, and return that int."""
        value = ctypes.c_int()
        self.require(function, ctypes.byref(value), *arguments)
        return value.value

    def pointer(self, function: str, *arguments: Any) -> Tuple[int, ctypes.c_void_p]:
        """Call a function whose first parameter receives a handle. Returns result and handle."""
        value = ctypes.c_void_p()
        return getattr(self.api, function)(ctypes.byref(value), *arguments), value

    def error(self, result: int) -> str:
        name = ctypes.c_char_p()
        self.api.cuGetErrorName(result, ctypes.byref(name))
        return name.value.decode() if name.value else f"CUDA error {result}"


def isolated(check: Callable[[], Result]) -> Result:
    """Run a check in a child process, so that a crash is reported and affects no later check."""
    with tempfile.TemporaryFile("w+") as answer:
        sys.stdout.flush()
        child = os.fork()
        if not child:
            try:
                os.dup2(2, 1)
                try:
                    result = check()
                except BaseException as error:
                    result = FAILED, traceback.format_exception_only(type(error), error)[-1].strip()
                json.dump(result, answer)
                answer.flush()
                sys.stdout.flush()
            finally:
                os._exit(0)
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            return FAILED, f"the process crashed with {signal.Signals(os.WTERMSIG(status)).name}"
        answer.seek(0)
        verdict, detail = json.loads(answer.read() or "[null, null]")
        return (verdict, detail) if verdict else (FAILED, "the process exited before it was done")


def check_platform(wheel: Path) -> Result:
    """Check the wheel's tags against this Python, system and glibc."""
    pythons, abi, systems = wheel.stem.split("-")[-3:]
    minor, machine = sys.version_info[1], platform.machine()
    here = f"Python 3.{minor} on {platform.system()} {machine}"
    minors = [int(text or 0) for text in re.findall(r"(?:cp|py)3(\d*)", pythons)]
    if not any(m == minor or (m < minor and abi in ("abi3", "none")) for m in minors):
        return FAILED, f"the wheel is for {pythons}, and this is {here}: use that Python"
    if platform.system() != "Linux" or not re.search(f"any|linux.*_{machine}", systems):
        return FAILED, f"the wheel is for {systems}, and this is {here}"
    needed = [int(text) for text in re.findall(r"manylinux_2_(\d+)", systems)]
    if needed and hasattr(ctypes.CDLL(None), "gnu_get_libc_version"):
        glibc = str(os.confstr("CS_GNU_LIBC_VERSION"))
        if int(glibc.split(".")[1]) < min(needed):
            return FAILED, f"the wheel needs glibc 2.{min(needed)}, and this system has {glibc}"
    return PASSED, here


def installed_in(archive: zipfile.ZipFile) -> Optional[Path]:
    """Return the folder where this exact build is installed, going by the hashes in RECORD."""
    for name in filter(re.compile(r"[^/]+\.dist-info/RECORD$").match, archive.namelist()):
        hashes = re.findall(rb"(?m)^(?![^/]+\.data/).*,(sha\d+=[\w-]+)", archive.read(name))
        for record in (Path(folder, name) for folder in sys.path):
            installed = record.read_bytes() if record.is_file() else b""
            if installed and set(re.findall(rb"sha\d+=[\w-]+", installed)) >= set(hashes):
                return record.parent.parent
    return None


def packages_of(members: List[str]) -> List[str]:
    """Return the top-level packages and modules to import from a wheel with these members."""
    if "torch/__init__.py" in members:
        return ["torch"]
    names = [name for name in members if not NOT_THE_PACKAGE.match(name)]
    pattern = re.compile(r"((?:\w+/)*\w+)/__init__\.py$|(\w+)(?:\.py|\.(?:cpython-.*|abi3)\.so)$")
    found = {match[1] or match[2] for match in map(pattern.match, names) if match}
    # A folder with no __init__.py is a namespace, or holds a bare extension module.
    found = found or {name.split(".")[0] for name in names if name.endswith((".py", ".so"))}
    tops = (name for name in found if not any(name.startswith(other + "/") for other in found))
    return sorted(name.replace("/", ".") for name in tops)


def libraries_of(root: Path, members: List[str]) -> Iterator[Library]:
    """Yield the wheel's 64-bit shared libraries, except those that auditwheel bundled."""
    for name in members:
        if re.search(r"\.so(\.[\d.]+)?$", name) and (root / name).is_file():
            with (root / name).open("rb") as file:
                is_elf = file.read(5) == b"\x7fELF\x02"
            # auditwheel copies other people's libraries into NAME.libs.
            if is_elf and not re.match(r"[^/]+\.libs/", name):
                yield Library(root / name)


def bundled_in(archive: zipfile.ZipFile) -> List[str]:
    """Return the members that torchbuild bundled. NVIDIA's hold much code for other GPUs only."""
    recipes = filter(re.compile(r"[^/]+\.dist-info/torchbuild\.json$").match, archive.namelist())
    return [name for each in recipes for name in json.loads(archive.read(each)).get("bundled", [])]


def links_torch(libraries: List[Library]) -> bool:
    return any(lib.find(b".dynstr", rb"\0lib(?:c10|torch\w*|caffe2)\.so") for lib in libraries)


def run_torch(device: str) -> Result:
    values = importlib.import_module("torch").arange(4.0).to(device).view(2, 2)
    if float((values + 1).mm(values).sum()) != 34:
        raise RuntimeError(f"torch computed a wrong product on {device}")
    return PASSED, "torch's kernels ran"


def load_library(path: Path) -> Result:
    ctypes.CDLL(str(path))
    return PASSED, ""


def check_import(packages: List[str], libraries: List[Library]) -> Result:
    """Import the packages, and load each library with device code that they did not load."""
    gc.disable()  # An import makes many objects and little garbage.
    if links_torch(libraries):
        importlib.import_module("torch")

    def import_all() -> Result:
        if packages == ["torch"]:
            run_torch("cpu")
        for package in packages:
            importlib.import_module(package)
        maps = Path("/proc/self/maps").read_text(errors="replace")
        return PASSED, "\n".join(line for line in maps.splitlines() if " r-xp " in line)

    status, loaded = isolated(import_all)
    if status == FAILED:
        return FAILED, loaded
    # Packages often load their kernels late, or hide the error when that fails.
    for library in libraries:
        if library.modules and str(library.path.resolve()) not in loaded:
            status, detail = isolated(partial(load_library, library.path))
            if status == FAILED:
                return FAILED, detail
    return PASSED, "imported " + (", ".join(packages) or "no Python code")


def kernels_of(library: Library) -> List[Tuple[bytes, List[str]]]:
    """Return each kernel's name and parameter types, the safest to run on dummy values first."""
    demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    demangle.restype = ctypes.c_char_p
    kernels = []
    for name in set(library.find(b".rodata", rb"(_Z\w+)\0")):
        text, changes = (demangle(name, None, None, None) or b"").decode(), 1
        while changes:
            text, changes = re.subn(r"<[^<>]*>|\([^()]*\)(?=.)", "", text)
        if "(" in text:
            types = re.findall(r"[^,\s][^,]*", text[text.index("(") + 1 : -1])
            structs = sum(not re.search(r"\*|\b(int|long|float|double|bool)$", t) for t in types)
            kernels.append(((structs, bool(types), name), types))
    return [(order[-1], types) for order, types in sorted(kernels)]


def launch(driver: Driver, function: ctypes.c_void_p, types: List[str]) -> Optional[Result]:
    """Run a kernel on one thread, with pointers to zeroed memory and every number 0.

    Returns None if the driver refuses the launch.
    """
    size, memory = ctypes.c_size_t(1 << 20), ctypes.c_uint64()
    driver.require("cuMemAlloc_v2", ctypes.byref(memory), size)
    driver.require("cuMemsetD8_v2", memory, 0, size)
    zeros = ctypes.create_string_buffer(1 << 15)
    addresses = [ctypes.addressof(memory if re.search("[*&]", t) else zeros) for t in types]
    addresses += [ctypes.addressof(zeros)] * 64
    arguments = (ctypes.c_void_p * len(addresses))(*addresses)
    if driver.api.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, arguments, None):
        return None
    deadline = time.monotonic() + 10
    while driver.api.cuStreamQuery(None) == NOT_READY and time.monotonic() < deadline:
        time.sleep(0.01)
    result = driver.api.cuStreamQuery(None)
    if result == NOT_READY or result in BAD_ARGUMENTS:
        return PASSED, "started, though it cannot finish with empty arguments"
    return (FAILED, f"stopped with {driver.error(result)}") if result else (PASSED, "ran")


def load(driver: Driver, library: Library, module: Module) -> Tuple[int, ctypes.c_void_p]:
    fatbin = ctypes.create_string_buffer(library.data[module.offset : module.offset + module.size])
    return driver.pointer("cuModuleLoadData", fatbin)


def run_kernel(driver: Driver, libraries: List[Library]) -> Result:
    """Launch the first kernel that the driver accepts."""
    for library in libraries:
        kernels = kernels_of(library) if library.modules else []
        for module in library.modules[:50] if kernels else []:
            refused, handle = load(driver, library, module)
            for name, types in [] if refused else kernels:
                absent, function = driver.pointer("cuModuleGetFunction", handle, name)
                result = None if absent else launch(driver, function, types)
                if result:
                    return result[0], f"kernel {name.decode()[:80]} {result[1]}"
    return PASSED, "no kernel was started, as none has a name that tells its arguments"


def explain(driver: Driver, result: int, module: Module, sm: int) -> str:
    """Say why the driver refused to load a module, and what to do about it."""
    held = ", ".join(f"{i.kind} {i.sm // 10}.{i.sm % 10}{i.suffix}" for i in module.images)
    fix = "Update the driver, or build with an older CUDA."
    if result in (NO_BINARY, NEWER_PTX):
        why = "no code for this GPU" if result == NO_BINARY else "PTX that is newer than the driver"
        fix = f"The wheel has {why}: build it with arch: [{sm // 10}.{sm % 10}]."
    return f"the driver refused {held} ({driver.error(result)}). {fix}"


def check_device(ordinal: int, sm: int, libraries: List[Library], is_torch: bool) -> Result:
    """Check that one GPU loads most of the wheel's modules, and runs a kernel."""
    uses_torch = is_torch or links_torch(libraries)
    torch_ran = isolated(partial(run_torch, f"cuda:{ordinal}")) if uses_torch else (NOT_RUN, "")
    # Lazy loading could put off the driver's refusal until a launch.
    os.environ["CUDA_MODULE_LOADING"] = "EAGER"
    driver = Driver()
    driver.require("cuInit", 0)
    context = ctypes.c_void_p()
    device = driver.number("cuDeviceGet", ordinal)
    driver.require("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    driver.require("cuCtxSetCurrent", context)
    # Modules with the same archs fare alike, and compiling all their PTX could take an hour.
    counts = Counter(module.images for library in libraries for module in library.modules)
    samples = {m.images: (lib, m) for lib in libraries for m in reversed(lib.modules)}
    results = {images: load(driver, *samples[images])[0] for images, _ in counts.most_common()}
    refused = [images for images in results if results[images]]
    total, lost = sum(counts.values()), sum(counts[images] for images in refused)
    if 2 * lost >= total:
        return REFUSED, explain(driver, results[refused[0]], samples[refused[0]][1], sm)
    usual = next(images for images in results if not results[images])
    cubins = (i for i in usual if i.kind == "cubin" and i.sm // 10 == sm // 10)
    native = any(i.sm == sm or (i.sm < sm and i.suffix != "a") for i in cubins)
    route = "natively" if native else "through PTX"
    loaded = f"{total - lost} of {total} modules have code that loads {route}"
    if torch_ran[0] == FAILED:
        return FAILED, f"{loaded}, but torch cannot use this GPU: {torch_ran[1]}"
    status, ran = torch_ran if is_torch else run_kernel(driver, libraries)
    return status, f"{loaded}; {ran}"


def list_gpus() -> Result:
    """List the driver's CUDA version and one GPU of each kind, as JSON in the result's detail.

    Run this in a child process: a process that has initialised the driver cannot use it in a fork.
    """
    try:
        driver = Driver()
    except OSError:
        return NOT_RUN, NO_GPU
    if driver.api.cuInit(0) in (STUB_DRIVER, NO_DEVICE):
        return NOT_RUN, NO_GPU
    driver.require("cuInit", 0)
    gpus: Dict[int, Tuple[int, int, str]] = {}
    for ordinal in range(driver.number("cuDeviceGetCount")):
        device, name = driver.number("cuDeviceGet", ordinal), ctypes.create_string_buffer(256)
        driver.require("cuDeviceGetName", name, len(name), device)
        major, minor = (driver.number("cuDeviceGetAttribute", key, device) for key in (75, 76))
        gpus.setdefault(major * 10 + minor, (ordinal, major * 10 + minor, name.value.decode()))
    found = json.dumps([driver.number("cuDriverGetVersion") // 1000, list(gpus.values())])
    return (PASSED, found) if gpus else (NOT_RUN, NO_GPU)


def check_gpus(found: str, libraries: List[Library], is_torch: bool, why: Dict[str, Any]) -> Result:
    """Check each kind of GPU. Machine-readable reasons for a failure are added to `why`."""
    driver_major, gpus = json.loads(found)
    if not any(library.modules for library in libraries):
        return NOT_RUN, f"{NO_GPU}: the wheel holds no device code"
    runtime = rb"\0libcudart[-\w]*\.so\.(\d+)"
    major = min((int(n) for lib in libraries for n in lib.find(b".dynstr", runtime)), default=0)
    if major > driver_major:
        problem = f"the wheel needs a driver for CUDA {major}, and this one stops at {driver_major}"
        why["old_driver"] = True
        return FAILED, f"{problem}. Update the driver, or build with CUDA {driver_major}."
    statuses, details = [], []
    for ordinal, sm, name in gpus:
        status, detail = isolated(partial(check_device, ordinal, sm, libraries, is_torch))
        statuses.append(status)
        details.append(f"{name} ({sm // 10}.{sm % 10}): {detail}")
    if set(statuses) == {REFUSED}:
        why["refused_on"] = [f"{sm // 10}.{sm % 10}" for _, sm, _ in gpus]
    # A display card beside the one that computes does not fail the wheel.
    return PASSED if PASSED in statuses else FAILED, " | ".join(details)


def run_checks(wheel: Path, scratch: Path, options: Any, why: Dict[str, Any]) -> Dict[str, Result]:
    checks = {"platform": check_platform(wheel), "import": (NOT_RUN, ""), "gpu": (NOT_RUN, NO_GPU)}
    if checks["platform"][0] == FAILED:
        return checks
    with zipfile.ZipFile(str(wheel)) as archive:
        members, root = archive.namelist(), installed_in(archive)
        bundled = bundled_in(archive)
        if root is None:
            # extractall keeps every member inside the folder, and makes no links.
            archive.extractall(str(scratch))
            sys.path.insert(0, str(scratch))
    packages, libraries = packages_of(members), list(libraries_of(root or scratch, members))
    imported = [] if options.no_import else packages
    gpus = isolated(list_gpus) if not options.no_gpu else checks["gpu"]
    status, detail = isolated(partial(check_import, imported, libraries))
    if status == FAILED and gpus[0] == NOT_RUN and re.search("libcuda.so|NVIDIA driver", detail):
        status, detail = NOT_RUN, f"the import needs an NVIDIA driver: {detail}"
    checks["import"] = status, detail + ("" if root else " (from a copy: it is not installed)")
    is_torch = packages == ["torch"]
    own = [lib for lib in libraries if str(lib.path.relative_to(root or scratch)) not in bundled]
    checks["gpu"] = check_gpus(gpus[1], own, is_torch, why) if gpus[0] == PASSED else gpus
    return checks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", nargs="?", type=Path, help="default: the one beside this script")
    parser.add_argument("--json", action="store_true", help="print the checks as JSON")
    parser.add_argument("--no-gpu", action="store_true", help="run nothing on the GPU")
    parser.add_argument("--no-import", action="store_true", help="only load the libraries")
    options = parser.parse_args()
    wheels = [options.wheel] if options.wheel else list(Path(__file__).parent.glob("*.whl"))
    if len(wheels) != 1:
        parser.error(f"{len(wheels)} wheels are beside this script: name the one to try")
    if wheels[0].suffix != ".whl" or wheels[0].name.count("-") < 4:
        parser.error(f"{wheels[0]} is not named as a wheel is: keep its original name")
    why: Dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            checks = run_checks(wheels[0], Path(scratch), options, why)
        except Exception as error:
            parser.error(f"{wheels[0]} is missing or damaged: {error}")
    rows = [{"name": name, "status": s, "detail": d} for name, (s, d) in checks.items()]
    lines = ("{name:9} {status:8} {detail}".format(**row) for row in rows)
    print(json.dumps({"checks": rows, **why}) if options.json else "\n".join(lines))
    return int(any(row["status"] == FAILED for row in rows))


if __name__ == "__main__":
    sys.exit(main())
