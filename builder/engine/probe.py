"""What the engine offers. As a program, it exits 0 when an engine answers."""

import shutil
import sys
from dataclasses import dataclass

from builder.engine.connection import Engine, connect, translated
from builder.engine.gpu import advertised_route
from builder.errors import TorchbuildError


@dataclass(frozen=True, kw_only=True)
class EngineReport:
    endpoint: str
    version: str
    gpu_route: str | None
    cpus: int
    memory: int
    free_disk: int | None = None
    """None when the engine's folder is on another machine."""


def probe(engine: Engine | None = None) -> EngineReport:
    engine = engine or connect()
    with translated("describing itself"):
        info = engine.api.info()
    try:
        local = engine.endpoint.startswith("unix://")
        free = shutil.disk_usage(info["DockerRootDir"]).free if local else None
    except (OSError, KeyError):
        free = None
    return EngineReport(
        endpoint=engine.endpoint,
        version=info["ServerVersion"],
        gpu_route=advertised_route(info),
        cpus=info["NCPU"],
        memory=info["MemTotal"],
        free_disk=free,
    )


if __name__ == "__main__":
    try:
        probe()
    except TorchbuildError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
