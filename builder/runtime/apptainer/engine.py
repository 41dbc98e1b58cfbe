"""The `Runtime` protocol on Apptainer."""

import shutil
from collections.abc import Iterator

from builder.errors import EngineError
from builder.host import limits
from builder.runtime.apptainer import gpu, inventory
from builder.runtime.apptainer.containers import ApptainerContainer, create_container, record_of
from builder.runtime.apptainer.images import ApptainerImages
from builder.runtime.apptainer.program import Program
from builder.runtime.apptainer.storage import Storage
from builder.runtime.apptainer.volumes import ApptainerVolumes
from builder.runtime.protocol import Container, Runtime
from builder.runtime.values import Description, GpuRoute, Holding, Spec


class ApptainerRuntime(Runtime):
    limits_memory = False

    def __init__(self, program: Program, version: str, storage: Storage, owner: str) -> None:
        self._program, self._version, self._storage = program, version, storage
        self.endpoint, self.owner = str(storage.root), owner
        self.running = set()
        self.images = ApptainerImages(program, storage, self.running)
        self.volumes = ApptainerVolumes(storage)

    def describe(self) -> Description:
        return Description(
            product="Apptainer",
            endpoint=self.endpoint,
            version=self._version,
            gpu_route=gpu.NV,
            cpus=limits.cpus(),
            memory=limits.memory(),
            free_disk=shutil.disk_usage(self._storage.root).free,
        )

    def answers(self) -> bool:
        return True

    def went_away(self, error: EngineError) -> bool:
        return False

    def find(self, name: str) -> Container | None:
        folder = self._storage.container(name)
        if not (record := record_of(folder)):
            return None
        return ApptainerContainer(self._program, self._storage, folder, record, self.running)

    def _remove_container(self, name: str) -> None:
        if container := self.find(name):
            container.remove()
        # A creation that was cut leaves a folder with no record.
        self._storage.remove(self._storage.container(name))

    def create(self, spec: Spec) -> Container:
        if spec.name:
            self._remove_container(spec.name)
        return create_container(self._program, self._storage, spec, self.running)

    def gpu_routes(self, image: str) -> Iterator[GpuRoute]:
        yield gpu.route(self, image)

    def holdings(self) -> list[Holding]:
        return inventory.holdings(self._storage)

    def discard(self, holding: Holding) -> bool:
        if holding.kind == "image":
            return inventory.remove_image(self._storage, holding.name)
        if holding.kind == "volume":
            self.volumes.remove(holding.name)
            return self.volumes.mark(holding.name) is None
        self._remove_container(holding.name)
        return True
