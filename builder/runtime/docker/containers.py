"""Docker's containers."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from docker import APIClient
from docker.errors import NotFound
from docker.types import LogConfig, Mount

from builder.errors import EngineError
from builder.runtime.docker import gpu, terminal
from builder.runtime.docker.faults import translated
from builder.runtime.docker.platforms import PLATFORM
from builder.runtime.protocol import Container
from builder.runtime.streams import tar_stream, unpack_files
from builder.runtime.values import Files, Spec, State, Write

# What root needs to own its files, and what apt needs to drop to its download user.
_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "SETGID", "SETUID"]
# The engine reads stdout and stderr from two pipes, and would log their lines out of order.
_ONE_STREAM = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sh")


@dataclass(frozen=True)
class DockerContainer(Container):
    api: APIClient
    id: str
    running: set[Container] = field(compare=False, repr=False)
    """The runtime's own set, which the container joins while it runs."""

    def put(self, folder: str, files: Files) -> None:
        with translated("copying files in"):
            self.api.put_archive(self.id, folder, tar_stream(files))

    def export(self, folder: str, into: Path, *, only_changed: bool = False) -> None:
        with translated("copying files out"):
            try:
                chunks, _ = self.api.get_archive(self.id, folder)
            except NotFound:
                return
            try:
                unpack_files(chunks, into, only_changed=only_changed)
            finally:
                # A half-read archive keeps the container locked.
                for _ in chunks:
                    pass

    def start(self) -> None:
        self.running.add(self)
        with translated("starting a container"):
            self.api.start(self.id)

    def state(self) -> State:
        with translated("inspecting a container"):
            state = self.api.inspect_container(self.id)["State"]
        return State(
            started=state["Status"] != "created",
            running=state["Running"],
            exit_code=state["ExitCode"],
            out_of_memory=state["OOMKilled"],
        )

    def follow(self, write: Write) -> State:
        self.running.add(self)
        with translated("following a container"):
            for chunk in self.api.logs(self.id, stream=True, follow=True):
                write(chunk)
            self.api.wait(self.id)
        return self.state()

    def output(self) -> str:
        with translated("reading a container's output"):
            return self.api.logs(self.id).decode(errors="replace")

    def interact(self, tty: bool) -> int:
        return terminal.interact(self.api, self.id, self.start, tty)

    def stop(self) -> None:
        with suppress(EngineError), translated("stopping a container"):
            self.api.stop(self.id, timeout=5)

    def remove(self) -> None:
        with suppress(EngineError), translated("removing a container"):
            self.api.remove_container(self.id, force=True, v=True)
        self.running.discard(self)


def create_container(api: APIClient, spec: Spec, labels: dict[str, str], *, emulated: bool) -> str:
    """Create a container, and return its id."""
    mounts = [Mount(path, volume) for path, volume in spec.volumes.items()]
    mounts += [Mount(path, volume, read_only=True) for path, volume in spec.read_only.items()]
    devices = gpu.ENVIRONMENT if spec.gpu_route else {"NVIDIA_VISIBLE_DEVICES": "void"}
    with translated("creating a container"):
        host = api.create_host_config(
            mounts=mounts,
            network_mode="host" if spec.host_network else "none",
            init=True,
            cap_drop=["ALL"],
            cap_add=_CAPABILITIES,
            security_opt=["no-new-privileges"],
            mem_limit=spec.memory,
            memswap_limit=spec.memory,
            shm_size="1g",
            log_config=LogConfig(type="json-file", config={"max-size": "8g"}),
            **gpu.host_options(spec.gpu_route),
        )
        made = api.create_container(
            spec.image,
            entrypoint=[*(() if spec.stdin else _ONE_STREAM), *spec.command],
            name=spec.name,
            user="0:0",
            hostname=None if spec.host_network else "torchbuild",
            environment={**devices, **spec.environment},
            labels=labels,
            host_config=host,
            stdin_open=spec.stdin,
            tty=spec.tty,
            use_config_proxy=spec.host_network,
            platform=PLATFORM if emulated else None,
        )
    return str(made["Id"])
