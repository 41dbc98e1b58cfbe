"""cibuildwheel and pip on torchbuild's own toolchain, with none of torchbuild's shims."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measuring import Measure, measure
from builder.fetch.store import Store
from builder.lock.job import Job, environment
from builder.runtime.protocol import Runtime
from builder.toolchain import image, site

# cibuildwheel looks for its Pythons where the manylinux images have them.
_DOCKERFILE = r"""
FROM {image}
RUN for abi in cp39-cp39 {abi}; do mkdir -p /opt/python/$abi/bin && \
      printf '#!/bin/sh\nexec /opt/python/bin/python "$@"\n' >/opt/python/$abi/bin/python && \
      printf '#!/bin/sh\nexec /opt/python/bin/python -m pip "$@"\n' >/opt/python/$abi/bin/pip && \
      chmod +x /opt/python/$abi/bin/*; done && \
    rm /opt/shims/gcc /opt/shims/g++ /opt/shims/cc /opt/shims/c++ && \
    for name in gcc g++ nvcc; do \
      printf '#!/bin/sh\nexec $LAUNCHER /opt/compilers/bin/%s "$@"\n' $name >/opt/shims/$name && \
      chmod +x /opt/shims/$name; done && mv /opt/shims/nvcc /opt/cuda/bin/nvcc
ENV CCACHE_DIR=/ccache {variables}
"""


def plain_image(runtime: Runtime, job: Job) -> str:
    """The job's image with its variables, and with the real compilers."""
    python = f"cp{job.lock.python.replace('.', '')}"
    pairs = environment(job.entry, job.recipe).items()
    variables = " ".join(f"{name}={json.dumps(value)}" for name, value in pairs)
    below = image.stack(runtime, job)[-1].tag
    tag = f"{runtime.name('baseline')}:{below.rpartition(':')[2]}"
    text = _DOCKERFILE.format(image=below, abi=f"{python}-{python}", variables=variables)
    runtime.images.build(tag, {"Dockerfile": text.encode()}, lambda _: None)
    return tag


def build_each(
    runtime: Runtime, store: Store, jobs: Sequence[Job], source: Path, out: Path, *, ccache: bool
) -> list[Measure]:
    """Build each job, one after another. It neither repairs nor tests its wheels."""
    cache = runtime.name("ccache-baseline")
    runtime.volumes.remove(cache)
    runtime.volumes.ensure(cache)
    measures = []
    for job in jobs:
        sites = site.sites(runtime, store, job.lock)
        mounts = [f"-v {each.volume}:{each.path}:ro" for each in sites]
        options = " ".join(["--network none", f"-v {cache}:/ccache", *mounts]).replace(":", "':'")
        settings = {
            "DOCKER_HOST": runtime.endpoint,
            "CIBW_BUILD": f"cp{job.lock.python.replace('.', '')}-manylinux_x86_64",
            "CIBW_MANYLINUX_X86_64_IMAGE": plain_image(runtime, job),
            "CIBW_CONTAINER_ENGINE": f"docker; create_args: {options}; disable_host_mount: true",
            "CIBW_BUILD_FRONTEND": "pip; args: --no-build-isolation",
            "CIBW_ENVIRONMENT": f"LAUNCHER={'ccache' * ccache}",
            "CIBW_REPAIR_WHEEL_COMMAND": "",
            "CIBW_AUDIT_COMMAND": "",
        }
        command = [sys.executable, "-m", "cibuildwheel", "--output-dir", str(out / job.entry.id)]
        measures.append(measure(command, source, environment=settings))
    runtime.volumes.remove(cache)
    return measures
