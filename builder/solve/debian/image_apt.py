"""Runs the apt of Debian's own image, with no network, on lists that torchbuild downloads."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from builder.errors import BuildError
from builder.fetch.context import Context
from builder.fetch.debian_images import DebianImage
from builder.fetch.download import download_unverified
from builder.fetch.faults import MissingFileError
from builder.fetch.mirrors import Address
from builder.fetch.programs import Result
from builder.fetch.settings import apt as apt_settings
from builder.fetch.store import is_fresh
from builder.model.events import Note
from builder.model.files import file_sha256
from builder.model.retrying import retried
from builder.model.value import digest
from builder.runtime.values import Spec
from builder.solve.debian.apt import COMPONENTS, Apt, Lists, configuration

_HOME = PurePosixPath("/opt/apt")
_URL = f"file:{_HOME}/mirror"
_DOCKERFILE = """\
FROM {image}
LABEL torchbuild.owner={owner}
ENV APT_CONFIG={home}/apt.conf LC_ALL=C
COPY apt {home}/
RUN cd {home} && mkdir -p empty lists/partial archives/partial && \\
    apt-get update && apt-cache gencaches
"""
_CAPTURE = 'mkdir /tmp/said && "$@" >/tmp/said/stdout 2>/tmp/said/stderr'


def _list_names(lists: Lists, release: str) -> Iterator[str]:
    """Yield the smallest form of each component's list that the Release file names."""
    named = set(release.split())
    for component in COMPONENTS:
        plain = f"{component}/{'source/Sources' if lists.sources else 'binary-amd64/Packages'}"
        yield from [name for name in (f"{plain}.xz", f"{plain}.gz", plain) if name in named][:1]


def _download(context: Context, lists: Lists, folder: Path) -> list[str]:
    """Copy the lists into `folder`, unless it has fresh ones, and return their names."""

    def get(name: str) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        address = Address(lists.mirror, lists.mirror.at("dists", lists.suite, name), name)
        try:
            download_unverified(address, folder / name, context.notify)
        except MissingFileError as error:
            raise lists.dropped(error.message) from None

    if not (fresh := is_fresh(folder / "updated")):
        context.notify(Note(text=f"Reading the package list of Debian {lists.suite}."))
        get("InRelease")
    names = list(_list_names(lists, (folder / "InRelease").read_text("utf-8", "replace")))
    for name in () if fresh else names:
        get(name)
    return ["InRelease", *names]


def _verified_image(context: Context, lists: Lists, image: DebianImage, folder: Path) -> str:
    """Return an image in which apt has checked the lists' signature and hashes."""
    runtime, chosen = image.runtime, apt_settings.chosen_keyring()
    keyring = _HOME / f"keyring{chosen.suffix}" if chosen else apt_settings.KEYRINGS[0]
    text = _DOCKERFILE.format(image=image.name, owner=runtime.owner, home=_HOME)
    files = {
        "Dockerfile": text.encode(),
        "apt/apt.conf": configuration(_HOME, _HOME, {"Acquire::By-Hash": "no"}).encode(),
        "apt/sources.list": lists.source_line(_URL, keyring).encode(),
        **({f"apt/{keyring.name}": chosen.read_bytes()} if chosen else {}),
    }
    copies = {
        f"apt/mirror/dists/{lists.suite}/{name}": folder / name
        for name in _download(context, lists, folder)
    }
    content = digest([each.hex() for each in files.values()], file_sha256(folder / "InRelease"))
    tag = f"{runtime.name('apt')}:{content[:24]}"
    if not runtime.images.exists(tag):
        output = bytearray()
        try:
            runtime.images.build(tag, {**files, **copies}, output.extend)
        except BuildError:
            (folder / "updated").unlink(missing_ok=True)
            raise lists.update_error("", output.decode(errors="replace")) from None
    if not is_fresh(folder / "updated"):
        (folder / "updated").touch()
    return tag


def prepared(context: Context, lists: Lists, image: DebianImage) -> Apt:
    """Return apt, once it has verified the lists."""
    name = f"{lists.kind}-{lists.suite}-{digest(lists.mirror.url)[:12]}"
    verify = partial(_verified_image, context, lists, image, context.store.root / "indexes" / name)
    with context.store.locked(name):
        tag = retried(verify, str(lists), lists.mirror.label, context.notify)

    def run(*command: str) -> Result:
        spec = Spec(image=tag, command=["sh", "-c", _CAPTURE, "sh", *command])
        with image.runtime.temporary(spec) as container, context.store.scratch() as said:
            code = container.run(lambda _: None)
            container.export("/tmp/said", said)
            streams = [(said / each).read_text("utf-8", "replace") for each in ("stdout", "stderr")]
        return subprocess.CompletedProcess(command, code, *streams)

    return Apt(lists.mirror, _URL, run)
