"""A container as a folder: its changes to the image, its output, and files that tell its state."""

import fcntl
import logging
import shlex
import subprocess
import tarfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from builder.model.files import write_text
from builder.model.value import Value
from builder.runtime.apptainer import copying, gpu, program
from builder.runtime.apptainer.program import Mount, Program
from builder.runtime.apptainer.storage import Image, Storage
from builder.runtime.apptainer.supervisor import GRACE_SECONDS
from builder.runtime.messages import refusal
from builder.runtime.protocol import Container
from builder.runtime.streams import open_stream, tar_stream
from builder.runtime.values import Files, Spec, State, Write

_logger = logging.getLogger(__name__)
_POLL_SECONDS = 0.05
_KILLED, _NOT_STARTED = 137, 255
_SETUP = "/.torchbuild"
_DEFAULTS = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "HOSTNAME": "torchbuild",
    "APT_CONFIG": f"{_SETUP}/apt.conf",
}
# apt would change to its download user, who has no id here.
_APT_CONFIG = 'APT::Sandbox::User "root";\n'
_COPY_ALL = f"""
mkdir /.flat /.flat{_SETUP}
for each in /*; do
    case $each in /dev | /proc | /sys) mkdir "/.flat$each" ;; *) cp -a "$each" /.flat ;; esac
done
"""
_HOSTS = "127.0.0.1 localhost torchbuild\n::1 localhost\n"


class Record(Value):
    """What a container was created with."""

    image: Image
    volumes: dict[str, str] = {}
    read_only: dict[str, str] = {}
    host_network: bool = False
    gpu: bool = False

    @property
    def all_volumes(self) -> dict[str, str]:
        """The volume at each path, with a path before those inside it."""
        return dict(sorted((self.volumes | self.read_only).items()))


def record_of(folder: Path) -> Record | None:
    return Record.read(folder / "record.json")


def records(storage: Storage) -> list[Record]:
    """List the records of all containers, which say what is in use."""
    return list(filter(None, map(record_of, storage.root.glob("containers/*"))))


def is_running(folder: Path) -> bool:
    """Return whether some process holds the container's lock."""
    try:
        with (folder / "lock").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@dataclass(frozen=True)
class ApptainerContainer(Container):
    program: Program
    storage: Storage
    folder: Path
    record: Record = field(compare=False)
    running: set[Container] = field(compare=False, repr=False)
    """The runtime's own set, which the container joins while it runs."""

    @property
    def changes(self) -> Path:
        """The overlay that takes its writes. A finished build step's becomes a layer."""
        return self.folder / "changes"

    @property
    def flat(self) -> Path:
        """The folder whose `root` replaces the image and `changes`, after `flatten`."""
        return self.folder / "flat"

    def flatten(self, write: Write) -> None:
        """Copy the whole file system into one folder, and run later commands there.

        In a user namespace, Apptainer's overlay can neither rename a folder, as dpkg must, nor
        remove a tree of the image.
        """
        self.set_command(Spec(image=self.record.image.name, command=["sh", "-ec", _COPY_ALL]), {})
        if self.run(write):
            raise refusal("copying an image", self.output()[-500:])
        self.flat.mkdir()
        (self.changes / "upper/.flat").rename(self.flat / "root")

    def make_folder(self) -> None:
        for path in (self.changes / "upper", self.changes / "work", self.folder / "setup"):
            path.mkdir(parents=True)
        (self.changes / "upper").chmod(0o755)
        # Outside the overlay, where programs could not rename their temporary folders.
        (self.folder / "tmp").mkdir()
        (self.folder / "tmp").chmod(0o1777)
        (self.folder / "setup/apt.conf").write_text(_APT_CONFIG)
        (self.folder / "setup/hosts").write_text(_HOSTS)
        write_text(self.folder / "record.json", self.record.model_dump_json())

    def set_command(self, spec: Spec, variables: dict[str, str]) -> None:
        """Write the script that starts the command, which keeps variables out of `ps`."""
        _logger.debug("%s", spec)
        variables = _DEFAULTS | variables | dict(spec.environment)
        if self.record.gpu:
            variables = gpu.with_driver(variables)
        exports = [
            f"export {name}={shlex.quote(value)}"
            for name, value in variables.items()
            if name.isidentifier()
        ]
        lines = ["umask 022", *exports, f"exec {shlex.join(spec.command)}", ""]
        (self.folder / "setup/start").write_bytes("\n".join(lines).encode(errors="surrogateescape"))

    def _command(self) -> list[str]:
        record, storage, setup = self.record, self.storage, self.folder / "setup"
        hosts = Path("/etc/hosts") if record.host_network else setup / "hosts"
        mounts = [Mount(setup, _SETUP, read_only=True), Mount(hosts, "/etc/hosts", read_only=True)]
        mounts.append(Mount(self.folder / "tmp", "/tmp"))
        # Apptainer would leave the user's own cgroups writable.
        mounts.append(Mount(storage.empty_root / "sys", "/sys/fs/cgroup", read_only=True))
        mounts += [
            Mount(storage.volume(name) / "data", path, read_only=path in record.read_only)
            for path, name in record.all_volumes.items()
        ]
        base = record.image.base
        root = storage.layer(base) / "root" if base else storage.empty_root
        overlays = [storage.layer(id) for id in record.image.overlays]
        changes: Path | None = self.changes
        if self.flat.exists():
            root, overlays, changes = self.flat / "root", [], None
        words = self.program.exec_command(
            root, overlays, changes, mounts, network=record.host_network, gpu=record.gpu
        )
        return [*words, "/usr/bin/env", "-i", "/bin/sh", f"{_SETUP}/start"]

    def _locate(self, folder: str) -> tuple[Path, str]:
        """Return the host's folder that takes writes to a path, and the path within it."""
        if Path(folder).is_relative_to("/tmp"):
            return self.folder / "tmp", folder.removeprefix("/tmp")
        for point, name in reversed(self.record.all_volumes.items()):
            if Path(folder).is_relative_to(point):
                return self.storage.volume(name) / "data", folder.removeprefix(point)
        return self.flat / "root" if self.flat.exists() else self.changes / "upper", folder

    def unpack(self, folder: str, archive: tarfile.TarFile) -> None:
        root, inside = self._locate(folder)
        copying.extract(archive, root, inside)

    def put(self, folder: str, files: Files) -> None:
        with open_stream(tar_stream(files)) as archive:
            self.unpack(folder, archive)

    def export(self, folder: str, into: Path, *, only_changed: bool = False) -> None:
        """Copy out the files of a volume, or those that this container added to its image."""
        copying.copy_out(copying.within(*self._locate(folder)), into, only_changed=only_changed)

    def _supervise(self, mode: str) -> subprocess.Popen[bytes]:
        """Start the supervisor, with the lock that says that the container runs."""
        self.running.add(self)
        stream = subprocess.DEVNULL if mode == "log" else None
        with (self.folder / "lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for old in (*self.folder.glob("exit-*"), self.folder / "stop"):
                old.unlink(missing_ok=True)
            (self.folder / "log").write_bytes(b"")
            return subprocess.Popen(
                [*program.own_script("supervisor.py"), mode, *self._command()],
                cwd=self.folder,
                env=program.environment(),
                stdin=stream,
                stdout=stream,
                stderr=stream,
                pass_fds=[lock.fileno()],
                start_new_session=mode == "log",
            )

    def start(self) -> None:
        threading.Thread(target=self._supervise("log").wait, daemon=True).start()

    def interact(self, tty: bool) -> int:
        self._supervise("tty" if tty else "attach").wait()
        return self.state().exit_code

    def state(self) -> State:
        """Return the state. One that left no exit code, as after a reboot, was killed."""
        running = is_running(self.folder)
        codes = (int(path.name.removeprefix("exit-")) for path in self.folder.glob("exit-*"))
        return State(
            started=(self.folder / "log").exists(),
            running=running,
            exit_code=0 if running else next(codes, _KILLED),
            out_of_memory=False,
        )

    def follow(self, write: Write) -> State:
        self.running.add(self)
        try:
            log = (self.folder / "log").open("rb")
        except FileNotFoundError:
            raise refusal("following a container", "it has been removed.") from None
        with log:
            line, running = b"", True
            while running:
                running = is_running(self.folder)
                while (line := line + log.readline()).endswith(b"\n"):
                    write(line)
                    line = b""
                time.sleep(_POLL_SECONDS if running else 0)
            if line:
                write(line)
            log.seek(0)
            opening = log.read(4096).decode(errors="replace")
        state = self.state()
        if state.exit_code == _NOT_STARTED and (reason := program.complaint(opening)):
            # It now counts as not started, so the next run makes a new one.
            (self.folder / "log").unlink(missing_ok=True)
            raise refusal("starting a container", reason)
        return state

    def output(self) -> str:
        log = self.folder / "log"
        return log.read_text(errors="replace") if log.exists() else ""

    def stop(self) -> None:
        if not is_running(self.folder):
            return
        with suppress(OSError):
            (self.folder / "stop").touch()
        give_up = time.monotonic() + GRACE_SECONDS + 2
        while is_running(self.folder) and time.monotonic() < give_up:
            time.sleep(_POLL_SECONDS)

    def remove(self) -> None:
        self.stop()
        self.storage.remove(self.folder)
        self.running.discard(self)


def create_container(
    program: Program, storage: Storage, spec: Spec, running: set[Container]
) -> ApptainerContainer:
    """Create a container. While it exists, its image and volumes cannot be removed."""
    with storage.locked():
        image = Image() if spec.image == "scratch" else storage.require_image(spec.image)
        record = Record(
            image=image,
            volumes=dict(spec.volumes),
            read_only=dict(spec.read_only),
            host_network=spec.host_network,
            gpu=spec.gpu_route is not None,
        )
        folder = storage.container(spec.name)
        container = ApptainerContainer(program, storage, folder, record, running)
        container.make_folder()
        for point, name in record.all_volumes.items():
            data = storage.volume(name) / "data"
            # Apptainer makes no mount point inside another mount.
            for inner in map(Path, record.all_volumes):
                if inner.is_relative_to(point):
                    (data / inner.relative_to(point)).mkdir(parents=True, exist_ok=True)
    container.set_command(spec, image.environment)
    return container
