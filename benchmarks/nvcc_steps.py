"""Which of nvcc's inner steps two entries have in common, and so a cache of steps could skip."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from builder.fetch.store import Store
from builder.lock.job import Job
from builder.runtime.protocol import Runtime
from builder.runtime.values import Spec
from builder.toolchain import image, site

FILE = "csrc/cuda/scatter_cuda.cu"
_HOST_INPUTS = (".cudafe1.cpp", ".stub.c", ".fatbin.c")
# The call that torch makes for this file. The seed keeps names from differing by chance.
_SCRIPT = r"""
mkdir /steps && cd /source
/opt/compilers/bin/nvcc -c "$1" -o /steps/object.o -O3 -std=c++17 --expt-relaxed-constexpr \
    -gencode "arch=compute_$2,code=sm_$2" -ccbin /opt/compilers/bin/g++ -Xcompiler -fPIC \
    -Icsrc -I/opt/site/torch/include{,/torch/csrc/api/include} -I/opt/python/include/python \
    -I/opt/cuda/include -DWITH_{PYTHON,CUDA} -DTORCH_API_INCLUDE_EXTENSION_H \
    -DTORCH_EXTENSION_NAME=_scatter_cuda -D__CUDA_NO_{HALF,BFLOAT16}_CONVERSIONS__ \
    -D__CUDA_NO_HALF{,2}_OPERATORS__ --frandom-seed=1 --keep --keep-dir /steps --time /times.csv
mkdir /result && mv /times.csv /result && cd /steps && sha256sum -- * >/result/hashes
"""


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float
    files: tuple[str, ...]
    """The hashes of what it read and wrote."""


def read_steps(times: str, hashes: str) -> list[Step]:
    """From the table of `nvcc --time`, and `sha256sum` of the files that nvcc kept."""
    known = {name: sha256 for sha256, name in map(str.split, hashes.splitlines())}
    steps = []
    for row in list(csv.reader(times.splitlines()))[1:]:
        _, name, read, written, _, _, milliseconds, _ = map(str.strip, row)
        names = [PurePosixPath(path).name for path in f"{read} {written}".split()]
        if "compiling" in name:
            # The table names no input for the host compiler.
            names += [file for file in known if file.endswith(_HOST_INPUTS)]
        files = tuple(known[name] for name in names if name in known)
        steps.append(Step(name, float(milliseconds) / 1000, files))
    return steps


def repeated(first: Sequence[Step], second: Sequence[Step]) -> list[Step]:
    """The preprocessor is not among them: its output is the cache's key."""
    done = {(step.name, step.files) for step in first if step.files}
    return [s for s in second if (s.name, s.files) in done and "preprocessing" not in s.name]


def compile_in_steps(
    runtime: Runtime, store: Store, job: Job, source: Path, out: Path
) -> list[Step]:
    arch = str(job.entry.arch[0]).replace(".", "")
    spec = Spec(
        image=image.stack(runtime, job)[-1].tag,
        command=["bash", "-ec", _SCRIPT, "steps", FILE, arch],
        read_only={each.path: each.volume for each in site.sites(runtime, store, job.lock)},
    )
    with runtime.temporary(spec) as container:
        container.put("/", {"source": source})
        if container.run(lambda _: None):
            raise SystemExit(f"nvcc failed for {job.entry.id}:\n{container.output()[-3000:]}")
        container.export("/result", out)
    return read_steps((out / "times.csv").read_text(), (out / "hashes").read_text())
