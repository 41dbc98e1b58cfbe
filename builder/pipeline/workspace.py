"""An entry's build tree in the engine, and the record that lets a later run continue in it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from builder.model.files import require_utf8, write_text
from builder.model.manifest import Diagnosis
from builder.model.settings import settings
from builder.model.value import Value, digest
from builder.pipeline.file_locks import holding
from builder.runtime.protocol import Container, Runtime
from builder.runtime.values import Files, Spec


class Record(Value):
    """What is stored about a workspace between runs."""

    version: Literal[1] = 1
    matrix: str
    id: str
    key: str = ""
    mark: str = ""
    """The mark of the tree's volume, set once the source is in it."""
    image: str = ""
    image_failed: bool = False
    """Whether a layer failed. If so, `image` is the last layer that was built."""
    sites: dict[str, str] = {}
    log: str = ""
    log_offset: int = 0
    """Where the latest container's output starts."""
    touched: bool = False
    """Whether a shell changed the tree. If so, no wheel may come from it."""
    failure: Diagnosis | None = None


def _folder(runtime: Runtime) -> Path:
    return settings().cache_dir / "workspaces" / digest(runtime.endpoint)[:12]


@dataclass(frozen=True)
class Workspace:
    """The volume in which one entry of one matrix file is compiled."""

    runtime: Runtime
    matrix: str
    id: str

    def __post_init__(self) -> None:
        require_utf8(self.matrix)

    @property
    def name(self) -> str:
        """The name of the volume, and of the container that compiles in it."""
        return self.runtime.name("tree", digest(self.matrix, self.id)[:16])

    @property
    def _file(self) -> Path:
        return _folder(self.runtime) / f"{self.name}.json"

    @property
    def record(self) -> Record:
        return Record.read(self._file) or Record(matrix=self.matrix, id=self.id)

    def note(self, **changes: Any) -> None:
        """Update these fields of the stored record."""
        write_text(self._file, self.record.model_copy(update=changes).model_dump_json())

    def has_tree(self) -> bool:
        """Return whether the volume exists and the source was uploaded to it in full."""
        mark = self.record.mark
        return bool(mark) and self.runtime.volumes.mark(self.name) == mark

    def container_name(self, *, rehearsal: bool) -> str:
        """Return the name of the compile's container, or of a rehearsal's or a share's.

        They differ, so that a build never takes one of those for its finished compile.
        """
        return f"{self.name}-rehearsal" if rehearsal else self.name

    def container(self, *, rehearsal: bool = False) -> Container | None:
        return self.runtime.find(self.container_name(rehearsal=rehearsal))

    def upload(self, files: Files) -> None:
        """Put files under /build, which is the tree's volume."""
        spec = Spec(
            image=self.record.image,
            name=f"{self.name}-upload",
            command=["true"],
            volumes={"/build": self.name},
        )
        with self.runtime.temporary(spec) as container:
            container.put("/build", files)

    def discard(self) -> None:
        """Remove the record, the volumes and their containers."""
        self._file.unlink(missing_ok=True)
        self.remove_tree()

    def remove_tree(self) -> None:
        """Remove the volumes and their containers, and keep the record."""
        for role in ("", "-rehearsal", "-verify", "-shell", "-upload", "-remote"):
            if container := self.runtime.find(self.name + role):
                container.remove()
        for name in (self.name, f"{self.name}-remote"):
            self.runtime.volumes.remove(name)

    def held(self, when_busy: Callable[[], None]) -> AbstractContextManager[None]:
        """Lock the workspace. If it is in use, call `when_busy`, which may raise, and wait."""
        return holding(self._file.with_suffix(".lock"), when_busy)


def workspaces(runtime: Runtime) -> list[Workspace]:
    """List the runtime's workspaces, the most recently changed first."""
    files = sorted(_folder(runtime).glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return [Workspace(runtime, each.matrix, each.id) for each in map(Record.read, files) if each]
