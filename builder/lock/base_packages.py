"""Downloads the packages that are added to a base image, with its own package manager."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from builder.errors import InputError, NetworkError
from builder.fetch.settings import apt
from builder.fetch.store import Store
from builder.lock.base import facts_in, site_certificates
from builder.model.credentials import scrub
from builder.model.installed import shipped
from builder.model.lock import Artifact
from builder.model.settings import settings
from builder.runtime.protocol import Runtime
from builder.runtime.values import Spec

_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_FILE = re.compile(r"(?:([^_]+)_([^_]+)_\w+\.deb|(.+)-([^-]+-[^-]+)\.\w+\.rpm)")
_UNREACHABLE = re.compile(r"Failed to (fetch|download)(?!.* 404 )|Curl error")
_DROPPED = re.compile(r"(not have|no longer has) a Release file|Failed to fetch.* 404 ")
_KEEPS_THEM = "For a Debian image, name an archive that keeps them in TORCHBUILD_DEBIAN_SNAPSHOT."


@dataclass(frozen=True, kw_only=True)
class _Attempt:
    code: int
    output: str
    artifacts: tuple[Artifact, ...]
    has_gcc: bool

    @property
    def message(self) -> str:
        ending = self.output.strip().splitlines()[-6:]
        return "\n    ".join(["The base image's package manager failed:", *ending])

    def raise_if_unreachable(self) -> None:
        if _UNREACHABLE.search(self.output):
            raise NetworkError(self.message, "Check the image's mirrors, and your proxy settings.")


def _snapshots() -> dict[str, str]:
    """Return the variables with which the script reads snapshots too. It sees no local folder."""
    snapshots = (mirror.url for mirror in apt.known_mirrors() if mirror.snapshot)
    urls = [url for url in snapshots if not url.startswith("file:")]
    return {"USE_SNAPSHOTS": "1", "SNAPSHOTS": " ".join(urls)}


def _attempt(
    runtime: Runtime, store: Store, image: str, arguments: Sequence[str], more: Mapping[str, str]
) -> _Attempt:
    """Run `fetch-base-packages.sh` with these arguments and variables, and store what it gets."""
    script = (shipped("templates") / "image/fetch-base-packages.sh").read_text()
    proxies = {name: settings().environ[name] for name in _PROXIES if name in settings().environ}
    spec = Spec(
        image=image,
        command=["sh", "-c", script, "sh", *arguments],
        environment={**proxies, **more},
        host_network=True,
    )
    output, artifacts = bytearray(), []
    with runtime.temporary(spec) as container, store.scratch() as folder:
        container.put("/", site_certificates())
        if not (code := container.run(output.extend)):
            container.export("/packages", folder)
        for path in sorted(folder.iterdir()):
            if file := _FILE.fullmatch(path.name):
                name, version = file[1] or file[3], unquote(file[2] or file[4])
                artifacts.append(store.add(path, kind="base", name=name, version=version))
    text = scrub(output.decode(errors="replace"), more.get("SNAPSHOTS", "").split())
    has_gcc = "gcc" in facts_in(output)
    return _Attempt(code=code, output=text, artifacts=tuple(artifacts), has_gcc=has_gcc)


def choose(
    runtime: Runtime, store: Store, image: str, packages: Sequence[str], *, gcc: str
) -> tuple[tuple[Artifact, ...], bool]:
    """Download packages and their dependencies.

    Return them, and whether the image's repositories offered the `gcc` version too.
    """

    def is_short(attempt: _Attempt) -> bool:
        return bool(attempt.code or (gcc and not attempt.has_gcc))

    attempt = _attempt(runtime, store, image, [gcc, *packages], {})
    if dropped := is_short(attempt) and _DROPPED.search(attempt.output):
        attempt = _attempt(runtime, store, image, [gcc, *packages], _snapshots())
    if is_short(attempt):
        attempt.raise_if_unreachable()
    if attempt.code and dropped:
        fix = (
            f"The image's mirror has dropped its release or these files. {_KEEPS_THEM} "
            "If apt cannot locate a package, also check its name under `apt`."
        )
        raise NetworkError(attempt.message, fix, cause="download-missing")
    if attempt.code:
        fix = "Check the names under `apt`."
        raise InputError(attempt.message, fix, cause="package-unavailable")
    return attempt.artifacts, attempt.has_gcc


def fetch(
    runtime: Runtime, store: Store, image: str, locked: Sequence[Artifact], *, non_free: bool
) -> None:
    """Download locked packages that the store lacks, as on another machine."""
    variables = {"ALONE": "1", **({"NON_FREE": "1"} if non_free else {})}
    attempts: list[_Attempt] = []
    absent = [each for each in locked if not store.has(each)]
    while absent and len(attempts) < 2:
        pins = [f"{it.name}{'=' if it.file.endswith('.deb') else '-'}{it.version}" for it in absent]
        more = variables | (_snapshots() if attempts else {})
        attempts.append(_attempt(runtime, store, image, ["", *pins], more))
        absent = [each for each in absent if not store.has(each)]
    if not absent:
        return
    first = attempts[0]
    first.raise_if_unreachable()
    named = (each for each in absent if each.name in first.output and each.version in first.output)
    raise NetworkError(
        f"The base image's archives no longer have {next(named, absent[0]).file} as it was locked."
        f"\n  {first.message}",
        f"Archives drop a package when an update replaces it. {_KEEPS_THEM} Or build from a "
        "bundle, or run `torchbuild matrix lock --upgrade` to lock today's versions.",
        cause="download-missing",
    )
