"""Base images: pinning one, reading what it holds, and downloading its packages."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from builder.engine import images
from builder.engine.connection import Engine
from builder.engine.containers import Spec, temporary
from builder.errors import InputError, NetworkError
from builder.inputs.connection import ca_file
from builder.inputs.mirrors import Route, scrub
from builder.inputs.store import Store
from builder.model.events import Notify
from builder.model.home import templates_dir
from builder.model.lock import Artifact

_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_FILE = re.compile(r"(?:([^_]+)_([^_]+)_\w+\.deb|(.+)-([^-]+-[^-]+)\.\w+\.rpm)")


def pin(engine: Engine, image: str, notify: Notify) -> str:
    if not images.exists(engine, image):
        images.pull(engine, image, notify)
    return images.pinned(engine, image)


def local_name(engine: Engine, pinned: str) -> str:
    """A digest does not survive saving and loading, so builds start from a tag of our own."""
    return f"{engine.name('base')}:{pinned.rpartition(':')[2][:32]}"


def ensure(engine: Engine, pinned: str, notify: Notify) -> str:
    name = local_name(engine, pinned)
    if not images.exists(engine, name):
        by_id = pinned.partition("@")[2]
        present = next((each for each in (pinned, by_id) if images.exists(engine, each)), None)
        if present is None:
            images.pull(engine, pinned, notify)
        images.tag(engine, present or pinned, name)
    return name


def site_certificates() -> dict[str, Path | bytes]:
    """For a container that talks to the user's servers. They never enter an image."""
    path = Path(ca_file(Route()))
    return {"site-ca.pem": path.read_bytes()} if path.is_file() else {}


def _facts(output: bytearray) -> dict[str, str]:
    return dict(re.findall(r"(?m)^fact ([^=\n]+)=(.*)$", output.decode(errors="replace")))


def survey(engine: Engine, image: str, gcc: str) -> dict[str, str]:
    script = (templates_dir() / "survey-base.sh").read_text()
    output = bytearray()
    with temporary(engine, Spec(image=image, command=["sh", "-c", script, "sh", gcc])) as container:
        container.run(output.extend)
    return _facts(output)


def download(
    engine: Engine, store: Store, image: str, packages: Sequence[str], *, gcc: str, non_free: bool
) -> tuple[tuple[Artifact, ...], bool]:
    """The packages and what they need, and whether the image's sources offered that gcc."""
    script = (templates_dir() / "fetch-base-packages.sh").read_text()
    variables = {name: os.environ[name] for name in _PROXIES if name in os.environ}
    spec = Spec(
        image=image,
        command=["sh", "-c", script, "sh", gcc, *packages],
        environment=variables | ({"NON_FREE": "1"} if non_free else {}),
        host_network=True,
    )
    output = bytearray()
    with temporary(engine, spec) as container, store.scratch() as folder:
        container.put("/", site_certificates())
        code = container.run(output.extend)
        said = scrub(output.decode(errors="replace"))
        unreachable = re.search(r"Failed to fetch|Failed to download|Curl error", said)
        added = "gcc" in _facts(output)
        if code or (unreachable and gcc and not added):
            ending = "\n    ".join(said.strip().splitlines()[-6:])
            message = f"The base image's package manager failed:\n    {ending}"
            if unreachable:
                raise NetworkError(message, "Check the image's mirrors, and your proxy settings.")
            raise InputError(message, "Check the names under `apt`.", cause="package-unavailable")
        container.export("/packages", folder)
        found = (_FILE.fullmatch(path.name) for path in sorted(folder.iterdir()))
        artifacts = tuple(
            store.add(
                folder / file[0],
                kind="base",
                name=file[1] or file[3],
                version=unquote(file[2] or file[4]),
            )
            for file in found
            if file
        )
    return artifacts, added


def fetch(
    engine: Engine, store: Store, image: str, locked: Sequence[Artifact], *, non_free: bool
) -> None:
    """Download locked packages that the store lacks, as on another machine."""
    if all(map(store.has, locked)):
        return
    pins = [
        f"{each.name}{'=' if each.file.endswith('.deb') else '-'}{each.version}" for each in locked
    ]
    download(engine, store, image, pins, gcc="", non_free=non_free)
    if absent := [each.file for each in locked if not store.has(each)]:
        raise NetworkError(
            f"The base image's mirror no longer has {absent[0]} as it was locked.",
            "Build from a bundle, or delete the entry from the lock file to lock today's versions.",
        )
