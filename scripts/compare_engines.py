"""Builds one locked matrix on several engines, and exits with 1 unless the wheels are equal.

The first engine is the one that torchbuild finds, which must be a local Docker. The others come
from a Debian suite, and each runs in a container of it, with root's rights and no network.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import docker
from docker.errors import DockerException
from docker.types import Mount

from builder.model.entry import NONE, Entry
from builder.model.events import ignore
from builder.model.files import file_sha256
from builder.model.lock import ToolchainLock
from builder.model.value import digest
from builder.pipeline.run import Options, Run
from builder.solve.debian import packages as debian
from builder.toolchain import image
from builder.toolchain.layers import layers

TORCHBUILD = str(Path(sys.executable).with_name("torchbuild"))
# Containers inside need a /proc and a /sys with nothing hidden, and cgroups of their own.
_SET_UP = """
mount -t proc proc /proc && mkdir /whole-sys && mount -t sysfs sysfs /whole-sys
for each in $(findmnt -rno TARGET -t cgroup,cgroup2); do mount -o remount,bind,rw $each; done
"""


@dataclass(frozen=True)
class Engine:
    packages: tuple[str, ...]
    script: str
    """Serves the Docker API on /socket/engine, with its data in /data."""
    sign: str
    """Text in its `docker info` that shows the mode that it is meant to run in."""


ENGINES = {
    "containerd": Engine(
        ("docker.io",),
        """
        echo '{"features": {"containerd-snapshotter": true}}' >/daemon.json
        exec dockerd --config-file /daemon.json --host unix:///socket/engine --data-root /data \\
            --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false
        """,
        "io.containerd.snapshotter",
    ),
    # crun refuses a machine with both versions of cgroups.
    "rootless-podman": Engine(
        ("podman", "catatonit", "runc", "uidmap", "passwd"),
        """
        useradd --home-dir /data builder && mkdir /run/builder
        chown builder /data /run/builder /socket
        printf '[engine]\\nruntime = "runc"\\n' >/etc/containers/containers.conf
        exec setpriv --reuid builder --regid builder --init-groups \\
            env HOME=/data XDG_RUNTIME_DIR=/run/builder \\
            podman system service --time 0 unix:///socket/engine
        """,
        "name=rootless",
    ),
}


def engine_image(run: Run, suite: str, engine: Engine) -> str:
    """Build a Debian root with the engine's packages, and return its tag."""
    context, runtime = run.context(), run.runtime()
    root = debian.resolve_root(context, suite)
    system = debian.resolve(context, suite, ["mount", *engine.packages], installed=root)
    lock = ToolchainLock(
        inputs=digest(), glibc="", cuda_from="none", gcc_from="system", root=root, system=system
    )
    entry = Entry(id="", name="", torch=NONE, cuda=NONE, gcc="0")
    every = layers(entry, lock, None, owner=runtime.owner)
    stack = image.stack_of(runtime, [each for each in every if each.name in ("root", "system")])
    return image.build(runtime, context.store, stack, sys.stderr.buffer.write)


def describe(host: str, sign: str = "") -> str:
    """Wait for an engine, and return its name and version."""
    for _ in range(120):
        with suppress(DockerException):
            client = docker.DockerClient(host)
            if sign not in json.dumps(client.info()):
                raise SystemExit(f"The engine does not report {sign}.")
            component = client.version()["Components"][0]
            return f"{component['Name']} {component['Version']}"
        time.sleep(0.5)
    raise SystemExit("The engine did not start.")


@contextmanager
def started(run: Run, suite: str, engine: Engine) -> Iterator[str]:
    """Run an engine, and yield its address. Afterwards nothing is left of it but its image."""
    tag = engine_image(run, suite, engine)
    with TemporaryDirectory(prefix="tb-") as folder:
        container = docker.DockerClient(run.runtime().endpoint).containers.run(
            tag,
            ["sh", "-ec", _SET_UP + engine.script],
            mounts=[Mount("/socket", folder, type="bind"), Mount("/data", None)],
            network_mode="none",
            # `privileged` fails on a machine that lacks SYS_RESOURCE, which no engine needs.
            cap_add=["ALL"],
            cap_drop=["SYS_RESOURCE"],
            security_opt=["seccomp=unconfined", "apparmor=unconfined"],
            device_cgroup_rules=["c *:* rwm"],
            init=True,
            detach=True,
        )
        try:
            yield f"unix://{folder}/engine"
        except SystemExit:
            sys.stderr.buffer.write(container.logs(tail=20))
            raise
        finally:
            container.remove(force=True, v=True)


def build(matrix: Path, host: str) -> dict[str, str]:
    """Build with nothing cached but downloads and images, and return each wheel's hash."""
    with TemporaryDirectory() as out:
        options = ["--file", str(matrix), "--out", out, "--locked", "--no-cache"]
        environment = os.environ | {"DOCKER_HOST": host}
        command = [TORCHBUILD, "matrix", "build", *options]
        if subprocess.run(command, env=environment, stdout=sys.stderr).returncode:
            raise SystemExit("The build failed.")
        return {wheel.name: file_sha256(wheel) for wheel in sorted(Path(out).glob("*/*.whl"))}


def report(engine: str, wheels: dict[str, str]) -> dict[str, str]:
    print(engine, *(f"  {sha256}  {name}" for name, sha256 in wheels.items()), sep="\n", flush=True)
    return wheels


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix", type=Path, help="a matrix file that has been locked")
    parser.add_argument("--engine", action="append", choices=ENGINES, help="default: all")
    parser.add_argument("--suite", default="sid", help="where they come from; default: sid")
    arguments = parser.parse_args()
    if os.geteuid():
        parser.error("Run it as root, who owns the sockets of the engines that it starts.")
    with Run(Options(), ignore) as run:
        own = run.runtime().endpoint
        results = [report(describe(own), build(arguments.matrix, own))]
        for name in arguments.engine or ENGINES:
            with started(run, arguments.suite, ENGINES[name]) as host:
                title = f"{describe(host, ENGINES[name].sign)}, {name}"
                results.append(report(title, build(arguments.matrix, host)))
    return int(not results[0] or any(wheels != results[0] for wheels in results))


if __name__ == "__main__":
    sys.exit(main())
