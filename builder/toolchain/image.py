"""Builds an entry's Dockerfile one layer at a time. A layer's tag is the hash of its content."""

import re
from dataclasses import dataclass

from builder.engine import images
from builder.engine.connection import Engine
from builder.engine.containers import Write
from builder.inputs.store import Store
from builder.model.entry import Entry
from builder.model.lock import Artifact, ToolchainLock
from builder.model.value import digest
from builder.toolchain import base, contexts
from builder.toolchain.rendering import dockerfile


@dataclass(frozen=True, kw_only=True)
class Layer:
    name: str
    tag: str
    text: str
    """A Dockerfile of its own, which starts from the layer below."""
    packages: tuple[Artifact, ...]


def layers(engine: Engine, entry: Entry, lock: ToolchainLock, *, clean: bool) -> list[Layer]:
    text = dockerfile(entry, lock, owner=engine.owner, clean=clean)
    _, *parts = re.split(r"(?m)^# layer: (\w+)\n", text)
    found: list[Layer] = []
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        if found:
            body = f"FROM {found[-1].tag}\n{body}"
        elif lock.image:
            body = f"FROM {base.local_name(engine, lock.image)}\n" + body.partition("\n")[2]
        packages = contexts.packages_of(name, lock)
        scripts = [script.decode() for script in contexts.scripts_of(name).values()]
        content = digest(body.strip(), [each.sha256 for each in packages], scripts)
        tag = f"{engine.name(name.replace('_', '-'))}:{content[:24]}"
        found.append(Layer(name=name, tag=tag, text=body, packages=packages))
    return found


def missing(engine: Engine, stack: list[Layer]) -> list[Layer]:
    """The layers above the highest one that exists."""
    for index in range(len(stack), 0, -1):
        if images.exists(engine, stack[index - 1].tag):
            return stack[index:]
    return stack


def fetch_base(engine: Engine, store: Store, lock: ToolchainLock) -> None:
    if lock.image:
        image = base.ensure(engine, lock.image, store.notify)
        base.fetch(engine, store, image, lock.system, non_free=lock.cuda_from == "debian")


def build_layers(engine: Engine, store: Store, stack: list[Layer], write: Write) -> str:
    for layer in missing(engine, stack):
        with (
            store.locked(f"layer-{digest(engine.endpoint, layer.tag)}"),
            store.scratch() as scratch,
        ):
            if not images.exists(engine, layer.tag):
                files = contexts.context(layer.name, layer.packages, store, scratch)
                images.build(engine, layer.tag, {"Dockerfile": layer.text.encode(), **files}, write)
    return stack[-1].tag
