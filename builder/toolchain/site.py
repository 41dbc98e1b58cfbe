"""The locked wheels, unpacked into read-only volumes that entries share.

CUDA's libraries are gigabytes and the same for every Python, so they have a volume of their own.
So has each large package, whose volume is mounted at its folder in the volume of the rest.
"""

import logging
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from builder.errors import BuildError
from builder.fetch.store import Store
from builder.guest.places import CUDA_SITE, SHARED_FOLDER_EXIT, SITE
from builder.model.files import write_text
from builder.model.lock import Artifact, EntryLock
from builder.model.value import digest
from builder.runtime.protocol import Runtime
from builder.runtime.values import Spec, Write
from builder.toolchain.layers import GUEST_COMMAND

_logger = logging.getLogger(__name__)
_CUDA_LIBRARY = re.compile(
    r"nvidia-(cublas|cuda-(cupti|nvrtc|runtime)|cudnn|cufft|cufile|curand|cusolver|cusparse(lt)?"
    r"|nccl|nvjitlink|nvshmem|nvtx)(-cu\d+)?"
)
"""The wheels that torch requires. NVIDIA's others would make the volume differ between entries."""
_LARGE_PACKAGES = {
    **{name: name for name in ("numpy", "scipy", "sympy", "torch", "transformers", "triton")},
    "cuda-bindings": "cuda/bindings",
}
"""Each project's folder."""


@dataclass(frozen=True)
class Site:
    """A volume of unpacked wheels, and the path at which it is mounted."""

    path: str
    volume: str
    wheels: tuple[Artifact, ...]


def _split(runtime: Runtime, lock: EntryLock, large: Mapping[str, str]) -> list[Site]:
    """Divide the locked wheels among volumes. The last, which holds the rest, needs the others."""

    def site(path: Path, wheels: list[Artifact], *more: object) -> Site:
        content = digest(str(path), [wheel.sha256 for wheel in wheels], *more)
        return Site(str(path), runtime.name("site", content[:24]), tuple(wheels))

    wheels = [each for each in lock.packages.wheels if each.file.endswith(".whl")]
    shared = [site(CUDA_SITE, [each for each in wheels if _CUDA_LIBRARY.fullmatch(each.name)])]
    shared += [site(SITE / large[each.name], [each]) for each in wheels if each.name in large]
    placed = {wheel for each in shared for wheel in each.wheels}
    rest = [each for each in lock.packages.wheels if each not in placed]
    return [*shared, site(SITE, rest, [each.volume for each in shared], lock.toolchain.python)]


def sites(runtime: Runtime, store: Store, lock: EntryLock) -> list[Site]:
    """List the volumes that hold a lock's wheels."""
    together = _split(runtime, lock, {})
    if is_filled(runtime, store, together[-1]):
        return together
    return _split(runtime, lock, _LARGE_PACKAGES)


def _receipt(runtime: Runtime, store: Store, site: Site) -> Path:
    """Return the file that records the mark of a volume once it is completely filled."""
    return store.root / "volumes" / digest(runtime.endpoint, site.volume)[:32]


def is_filled(runtime: Runtime, store: Store, site: Site) -> bool:
    receipt = _receipt(runtime, store, site)
    return receipt.exists() and receipt.read_text() == runtime.volumes.mark(site.volume)


def fill(
    runtime: Runtime, store: Store, image: str, lock: EntryLock, write: Write
) -> dict[str, str]:
    """Unpack the wheels into any volume that lacks them, and return the volume for each path."""
    chosen = sites(runtime, store, lock)
    code = _fill_each(runtime, store, image, chosen, write)
    if code == SHARED_FOLDER_EXIT:
        # Another wheel writes into a large package's folder, which thus cannot be shared.
        runtime.volumes.remove(chosen[-1].volume)
        chosen = _split(runtime, lock, {})
        code = _fill_each(runtime, store, image, chosen, write)
    if code:
        raise BuildError("The locked wheels did not unpack.", cause="image-failed")
    return {site.path: site.volume for site in chosen}


def try_to_fill(runtime: Runtime, store: Store, image: str, site: Site) -> None:
    """Fill a volume that needs no other. If that fails, `fill` tries again and reports it."""
    _fill_one(runtime, store, image, site, [], lambda _: None)


def _fill_each(runtime: Runtime, store: Store, image: str, chosen: list[Site], write: Write) -> int:
    """Fill the volumes in turn, and return the exit code of the first that fails, or 0."""
    for site in chosen:
        others = chosen[:-1] if site == chosen[-1] else []
        if code := _fill_one(runtime, store, image, site, others, write):
            return code
    return 0


def _fill_one(
    runtime: Runtime, store: Store, image: str, site: Site, others: list[Site], write: Write
) -> int:
    with store.locked(_receipt(runtime, store, site).name):
        filled = is_filled(runtime, store, site)
        _logger.debug("%s the volume %s", "reusing" if filled else "filling", site.volume)
        return 0 if filled else _unpack(runtime, store, image, site, others, write)


def _unpack(
    runtime: Runtime, store: Store, image: str, site: Site, others: list[Site], write: Write
) -> int:
    name = f"{site.volume}-unpack"
    if leftover := runtime.find(name):
        leftover.remove()
    runtime.volumes.remove(site.volume)
    runtime.volumes.ensure(site.volume, secrets.token_hex(8))
    packages = [each.path for each in others if each.path != str(CUDA_SITE)]
    spec = Spec(
        image=image,
        name=name,
        command=[*GUEST_COMMAND, "setup.install_wheels", site.path, *packages],
        volumes={site.path: site.volume},
        read_only={each.path: each.volume for each in others},
    )
    with runtime.temporary(spec) as container:
        container.put("/", {f"wheels/{path.name}": path for path in store.fetch_all(site.wheels)})
        code = container.run(write)
    if code == 0:
        write_text(_receipt(runtime, store, site), runtime.volumes.mark(site.volume) or "")
    return code
