"""Builds an entry's image one layer at a time. A layer's tag is the hash of its content."""

import logging
from dataclasses import dataclass

from builder.fetch.context import Context
from builder.fetch.store import Store
from builder.lock import base, base_packages
from builder.lock.job import Job
from builder.model.borrowed import installed_toolchain
from builder.model.lock import ToolchainLock
from builder.model.value import digest
from builder.runtime.protocol import Runtime
from builder.runtime.values import Write
from builder.toolchain.contexts import build_context, scripts_of
from builder.toolchain.layers import Layer, layers

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Image:
    """One layer on top of all those below it."""

    tag: str
    dockerfile: str
    layer: Layer


def stack(runtime: Runtime, job: Job, *, clean: bool = False) -> list[Image]:
    """List the job's images, from the root to the one that it runs in."""
    lock = installed_toolchain(job.entry, job.lock)
    root = lock.image and base.local_name(runtime, lock.image)
    return stack_of(runtime, layers(job.entry, lock, root, owner=runtime.owner, clean=clean))


def stack_of(runtime: Runtime, ordered: list[Layer]) -> list[Image]:
    """Put each layer on top of those before it."""
    images: list[Image] = []
    for layer in ordered:
        text = f"FROM {images[-1].tag}\n{layer.text}" if images else layer.text
        files = scripts_of(layer.name)
        scripts = [file.decode(errors="backslashreplace") for file in files.values()]
        # The other layers' text names their files.
        scripts += files if layer.name == "scripts" else ()
        content = digest(text, [each.sha256 for each in layer.packages], scripts)
        tag = f"{runtime.name(layer.name.replace('_', '-'))}:{content[:24]}"
        images.append(Image(tag, text, layer))
    return images


def missing(runtime: Runtime, images: list[Image]) -> list[Image]:
    """Return the images above the highest one that exists."""
    for index in range(len(images), 0, -1):
        if runtime.images.exists(images[index - 1].tag):
            return images[index:]
    return images


def fetch_base(runtime: Runtime, context: Context, lock: ToolchainLock) -> None:
    """Get the base image, if the lock has one, and the packages that are added to it."""
    if lock.image:
        image = base.ensure(runtime, lock.image, context.notify)
        # Only the lock of an earlier release has Debian's CUDA on a pulled image.
        non_free = lock.cuda_from == "debian"
        base_packages.fetch(runtime, context.store, image, lock.system, non_free=non_free)


def build(runtime: Runtime, store: Store, images: list[Image], write: Write) -> str:
    """Build the missing images of a stack, and return the tag of the top one."""
    absent = missing(runtime, images)
    if reused := images[: len(images) - len(absent)]:
        _logger.debug("reusing the layers up to %s", reused[-1].tag)
    for image in absent:
        name = f"layer-{digest(runtime.endpoint, image.tag)}"
        with store.locked(name), store.scratch() as scratch:
            if not runtime.images.exists(image.tag):
                _logger.debug("building the layer %s", image.tag)
                files = build_context(image.layer.name, image.layer.packages, store, scratch)
                dockerfile = f"{image.dockerfile}\n".encode()
                runtime.images.build(image.tag, {"Dockerfile": dockerfile, **files}, write)
    return images[-1].tag
