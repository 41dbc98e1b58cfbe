"""Base images: pinning one, and reading what it holds."""

import re
from dataclasses import dataclass
from pathlib import Path

from builder.errors import NoEmulationError
from builder.fetch.mirrors import Route
from builder.model.events import Notify
from builder.model.installed import shipped
from builder.runtime.protocol import Runtime
from builder.runtime.values import Spec


def pin(runtime: Runtime, image: str, notify: Notify) -> str:
    """Pull the image if it is absent, and return it as `name@sha256:...`."""
    if not runtime.images.exists(image):
        runtime.images.pull(image, notify)
    return runtime.images.pinned(image)


def local_name(runtime: Runtime, pinned: str) -> str:
    """Return torchbuild's own tag for a pinned image.

    Builds start from this tag, since a digest does not survive saving and loading.
    """
    return f"{runtime.name('base')}:{pinned.rpartition(':')[2][:32]}"


def ensure(runtime: Runtime, pinned: str, notify: Notify) -> str:
    """Pull and tag a pinned image if needed, and return its local name."""
    name = local_name(runtime, pinned)
    if not runtime.images.exists(name):
        by_id = pinned.partition("@")[2]
        present = next((each for each in (pinned, by_id) if runtime.images.exists(each)), None)
        if present is None:
            runtime.images.pull(pinned, notify)
        runtime.images.tag(present or pinned, name)
    return name


def site_certificates() -> dict[str, Path | bytes]:
    """Return the user's CA certificates, as a file for a container that reaches their servers.

    They never enter an image.
    """
    from builder.fetch.connection import ca_file

    path = Path(ca_file(Route()))
    return {"site-ca.pem": path.read_bytes()} if path.is_file() else {}


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What a base image holds. A version is empty where the thing is absent."""

    machine: str = ""
    glibc: str = ""
    cuda: str = ""
    cudnn: str = ""
    gccs: str = ""
    """The versions of its compilers, separated by spaces."""


def facts_in(output: bytearray) -> dict[str, str]:
    """Return what a script in the image reported with lines of `fact NAME=VALUE`."""
    return dict(re.findall(r"(?m)^fact (\w+)=(.*)$", output.decode(errors="replace")))


def survey(runtime: Runtime, image: str, gcc: str) -> Survey:
    """Run the image to find its architecture, C library, CUDA, cuDNN and compilers."""
    script = (shipped("templates") / "image/survey-base.sh").read_text()
    output = bytearray()
    with runtime.temporary(Spec(image=image, command=["sh", "-c", script, "sh", gcc])) as container:
        container.run(output.extend)
    if b"exec format error" in output.lower() and runtime.describe().emulated:
        raise NoEmulationError
    return Survey(**facts_in(output))
