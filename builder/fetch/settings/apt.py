"""Finds this machine's Debian mirrors, and the keyring that checks their signatures."""

import os
import platform
import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from builder.errors import UnavailableError
from builder.fetch.mirrors import Mirror, Route, from_variable
from builder.fetch.programs import run_program
from builder.model.credentials import credentials_in
from builder.model.settings import settings

KEYRINGS = (
    Path("/usr/share/keyrings/debian-archive-keyring.gpg"),
    Path("/usr/share/keyrings/debian-archive-keyring.pgp"),
)
# Systems other than Debian list no Debian source, but often carry a tool that has a default.
TOOL_DEFAULTS = (
    (Path("/usr/share/python-apt/templates/Debian.info"), r"^BaseURI: *(http\S+/debian)/?$"),
    (Path("/usr/sbin/debootstrap"), r'^DEF_MIRROR="(http[^"$]+)"'),
)
_DEBIAN_SUITE = r"buster|bullseye|bookworm|trixie|forky|duke|sid|testing|(old|un)*stable"
_SYSTEM_SOURCES = ("sources.list", "debian.sources")


class _Source(NamedTuple):
    """One component of one suite in apt's sources."""

    url: str
    suite: str
    component: str
    origin: str
    entry: str
    """Where it is written, as `FILE:NUMBER`."""


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""


@cache
def _output_of(config: str | None, *command: str) -> str:
    """Return a command's output, or "" if it is not installed.

    `config` is APT_CONFIG. apt reads it by itself; it is passed only as part of the cache's key.
    """
    return run_program(command).stdout if shutil.which(command[0]) else ""


def host_options() -> dict[str, str]:
    """Return apt's settings on this machine, with their names in lower case."""
    dump = _output_of(settings().environ.get("APT_CONFIG"), "apt-config", "dump")
    return {key.lower(): value for key, value in re.findall(r'^(\S+) "(.+)";$', dump, re.MULTILINE)}


def _sources(*options: str) -> list[_Source]:
    """Return the sources that `apt-get indextargets` lists with these options."""
    fields = "$(REPO_URI)\t$(RELEASE)\t$(COMPONENT)\t$(ORIGIN)\t$(SOURCESENTRY)"
    command = ("apt-get", "indextargets", "--format", fields, *options)
    rows = _output_of(settings().environ.get("APT_CONFIG"), *command).splitlines()
    return [_Source(*row.split("\t")) for row in rows]


def _has_debians_names(source: _Source) -> bool:
    return source.component == "main" and bool(re.fullmatch(_DEBIAN_SUITE, source.suite))


def _runs_debian() -> bool:
    try:
        return platform.freedesktop_os_release()["ID"] == "debian"
    except OSError:
        return False


def _debian_among_unread(sources: list[_Source]) -> list[_Source]:
    """Return the sources that are Debian's, among those whose origin apt has not read yet.

    Those are the ones with a `SUITE-updates` at the same address, and on Debian the first in the
    system's own file.
    """
    suites = {(source.url, source.suite) for source in sources}
    named = [
        source
        for source in filter(_has_debians_names, sources)
        if re.search(r"/debian(\.list)?/?$", source.url)
    ]
    own = [each for each in named if Path(each.entry.rpartition(":")[0]).name in _SYSTEM_SOURCES]
    first = own[:1] if _runs_debian() else []
    return [
        each for each in named if each in first or (each.url, f"{each.suite}-updates") in suites
    ]


def _source_urls() -> list[str]:
    """Return the URLs of the apt sources that carry Debian itself.

    Names alone do not tell: vendors also publish `/debian stable main`.
    """
    # apt lists these, with their origin, only once `apt-get update` has run.
    read = _sources()
    found = [each for each in read if each.origin == "Debian" and _has_debians_names(each)]
    if not found:
        vendors = {each.url for each in read if each.origin != "Debian"}
        unread = [each for each in _sources("--no-release-info") if each.url not in vendors]
        found = _debian_among_unread(unread)
    return list(dict.fromkeys(url for source in found for url in _expand(source.url)))


def _expand(url: str) -> list[str]:
    """Return a source's usable URLs, reading a `mirror+file:` list as cloud images have."""
    urls = [url]
    if url.startswith("mirror+file:"):
        lines = _read(Path(unquote(urlsplit(url).path).rstrip("/"))).splitlines()
        urls = [line.split()[0] for line in lines if line.strip()]
    return [url for url in urls if url.startswith(("http://", "https://", "file:"))]


def _tool_default() -> list[str]:
    found = (re.search(pattern, _read(path), re.MULTILINE) for path, pattern in TOOL_DEFAULTS)
    return [match[1] for match in found if match][:1]


def _route(options: dict[str, str], url: str) -> Route:
    host = urlsplit(url).hostname

    def proxy(*schemes: str) -> str:
        keys = [f"acquire::{scheme}::proxy{end}" for scheme in schemes for end in (f"::{host}", "")]
        return next(filter(None, map(options.get, keys)), "")

    def tls(key: str) -> str:
        for_host = options.get(f"acquire::https::{host}::{key}")
        return for_host or options.get(f"acquire::https::{key}", "")

    plain, secure = proxy("http"), proxy("https", "http")
    return Route(
        http_proxy="" if plain == "DIRECT" else plain,
        https_proxy="" if secure == "DIRECT" else secure,
        direct=(secure if url.startswith("https") else plain) == "DIRECT",
        ca=tls("cainfo"),
        client_cert=tls("sslcert"),
        client_key=tls("sslkey"),
        unverified_hosts=("*",) if tls("verify-peer") in ("false", "no", "0") else (),
    )


def with_apt_settings(mirror: Mirror) -> Mirror:
    """Return the mirror with apt's proxy, certificates and the credentials from auth.conf."""
    options = host_options()
    mirror = replace(mirror, route=_route(options, mirror.url))
    if credentials_in(mirror.url):
        return mirror
    etc = Path(options.get("dir", "/"), options.get("dir::etc", "etc/apt"))
    files = [etc / "auth.conf", *sorted(etc.glob("auth.conf.d/*.conf"))]
    entry = r"\bmachine\s+(\S+)\s+login\s+(\S+)\s+password\s+(\S+)"
    for machine, user, password in re.findall(entry, "\n".join(map(_read, files))):
        # As in apt, credentials for a machine with no scheme are sent over https only.
        prefix = machine if "://" in machine else f"https://{machine}"
        if mirror.at("").startswith(prefix.rstrip("/") + "/"):
            return mirror.with_credentials(user, password)
    return mirror


def known_mirrors() -> tuple[Mirror, ...]:
    """Return the Debian mirrors, best first, and then the snapshots. There may be none."""
    found = (
        from_variable("TORCHBUILD_DEBIAN_MIRROR", Route())
        or tuple(Mirror(url, "the Debian mirror in apt's sources") for url in _source_urls())
        or tuple(Mirror(url, "the default Debian mirror") for url in _tool_default())
    )
    snapshots = from_variable("TORCHBUILD_DEBIAN_SNAPSHOT", Route())
    return tuple(map(with_apt_settings, found + snapshots))


def no_mirror() -> UnavailableError:
    """Return the error for a machine with no `known_mirrors()`."""
    return UnavailableError(
        "This machine's settings name no Debian mirror.",
        "Set TORCHBUILD_DEBIAN_MIRROR to one: the address that holds dists/ and pool/.",
        cause="no-debian-mirror",
    )


def chosen_keyring() -> Path | None:
    """Return the keyring that the user names in place of Debian's, if any."""
    if not (chosen := settings().environ.get("TORCHBUILD_DEBIAN_KEYRING")):
        return None
    if not (path := Path(os.path.expanduser(chosen)).resolve()).is_file():
        raise UnavailableError(
            f"TORCHBUILD_DEBIAN_KEYRING names {path}, which is not a file.",
            "Correct it, or unset it to use Debian's own keys.",
            cause="no-debian-keyring",
        )
    return path


def keyring() -> Path | None:
    """Return the keyring that checks signatures on this machine, or None if there is none."""
    return chosen_keyring() or next((path for path in KEYRINGS if path.is_file()), None)
