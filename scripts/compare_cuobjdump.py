"""Check torchbuild's reader of device code against NVIDIA's cuobjdump.

    python scripts/compare_cuobjdump.py [--cuobjdump PATH]... WHEEL...

For each library, both must count the same number of cubins and of PTX texts for each arch.
No one cuobjdump reads both Kepler and Blackwell, so give several: the first that reads a library
is used. conda-forge ships it as cuda-cuobjdump, and Debian in nvidia-cuda-toolkit.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from builder.errors import TorchbuildError
from builder.wheels.archive import open_wheel
from builder.wheels.inspection import inspect
from builder.wheels.report import Binary

LISTED = re.compile(r"^(ELF|PTX) file.*\.sm_(\d+[af]?)\.(?:cubin|ptx)$", re.MULTILINE)


def ours(binary: Binary) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for module in binary.modules:
        # cuobjdump lists a family's cubin under the plain name.
        counts.update(("ELF", arch.sm.removesuffix("f")) for arch in module.cubin)
        counts.update(("PTX", arch.sm) for arch in module.ptx)
    return counts


def theirs(tools: list[str], library: Path) -> Counter[tuple[str, str]]:
    for tool in tools:
        command = [tool, "--list-elf", "--list-ptx", str(library)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if not done.returncode or "does not contain device code" in done.stdout + done.stderr:
            return Counter(LISTED.findall(done.stdout))
    sys.exit(f"cuobjdump failed: {done.stderr.strip()}")


def agrees(tools: list[str], wheel: Path) -> bool:
    report = inspect(wheel)
    # On Linux, cuobjdump does not read the libraries of other systems.
    binaries = [b for b in report.binaries if (b.platform or "linux").startswith("linux")]
    images = mismatches = 0
    with open_wheel(wheel) as archive, tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch, "library.so")
        for binary in binaries:
            with archive.open(binary.name) as member, library.open("wb") as copy:
                shutil.copyfileobj(member, copy)
            expected, found = theirs(tools, library), ours(binary)
            images += expected.total()
            if expected != found:
                mismatches += 1
                print(f"{binary.name}: missed {expected - found}, invented {found - expected}")
    print(
        f"{wheel.name}: CUDA {report.cuda}, {len(binaries)} binaries, {images} images, "
        f"{mismatches} binaries disagree"
    )
    return not mismatches


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare `torchbuild inspect` with cuobjdump.")
    parser.add_argument("wheels", nargs="+", type=Path)
    parser.add_argument("--cuobjdump", action="append")
    options = parser.parse_args()
    tools = options.cuobjdump or ["cuobjdump"]
    for tool in tools:
        if not shutil.which(tool):
            parser.error(f"{tool} was not found: install cuda-cuobjdump, or give its path")
    try:
        results = [agrees(tools, wheel) for wheel in options.wheels]
    except TorchbuildError as error:
        parser.error(str(error))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
