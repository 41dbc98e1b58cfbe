"""A place that serves files, and how to reach it without ever showing its address."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

from builder.errors import InputError

_PROXIES = ("http_proxy", "https_proxy", "all_proxy")
_ADDRESS = re.compile(r"\b[a-z][a-z0-9+]*://[^\s`<>\"]*[^\s`<>\"').,:;]", re.IGNORECASE)
_PACKAGE_FILE = re.compile(r"/([^/@]+\.(?:whl|metadata|deb|conda|gz|xz|bz2|zst|zip))(?:[?#]|$)")


@dataclass(frozen=True, kw_only=True)
class Route:
    """The connection settings of one tool. Whatever is empty comes from the environment."""

    http_proxy: str = field(default="", repr=False)
    https_proxy: str = field(default="", repr=False)
    direct: bool = False
    ca: str = ""
    client_cert: str = ""
    client_key: str = ""
    unverified_hosts: tuple[str, ...] = ()
    """`*` stands for every host."""


@dataclass(frozen=True)
class Mirror:
    """Messages use `label`, which names the setting: an address can hold a secret anywhere."""

    url: str = field(repr=False)
    label: str
    route: Route = Route()
    snapshot: bool = False

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme == "file" or (
                parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
            )
        except ValueError:
            usable = False
        if not usable or not self.url.isprintable():
            raise InputError(
                f"The address of {self.label} is not valid.",
                "Write http://, https:// or file://, and percent-encode a password's punctuation.",
            )

    def at(self, *parts: str) -> str:
        """The address of a path under this mirror."""
        return "/".join([self.url.rstrip("/"), *(quote(part, safe="/~") for part in parts)])


def as_url(text: str) -> str:
    """Settings may name a folder where an address is expected."""
    text = text.strip()
    if "://" in text or text.startswith("file:"):
        return text
    return Path(os.path.expanduser(text)).resolve().as_uri()


def from_variable(name: str, route: Route) -> tuple[Mirror, ...]:
    """The mirrors in an environment variable: one folder, or addresses between spaces."""
    value = os.environ.get(name, "").strip()
    values = [value] if os.path.isdir(value) else value.split()
    urls = [as_url(text) if os.path.isdir(text) else text for text in values]
    snapshot = name.endswith("_SNAPSHOT")
    return tuple(Mirror(url, f"the mirror in {name}", route, snapshot) for url in urls)


def login_of(parts: SplitResult) -> tuple[str, str] | None:
    if not (parts.username or parts.password):
        return None
    return unquote(parts.username or ""), unquote(parts.password or "")


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def with_login(mirror: Mirror, user: str, password: str) -> Mirror:
    parts = urlsplit(without_login(mirror.url))
    login = f"{quote(user, safe='')}:{quote(password, safe='')}"
    return replace(mirror, url=parts._replace(netloc=f"{login}@{parts.netloc}").geturl())


def scrub(text: str, mirrors: Iterable[Mirror] = ()) -> str:
    """A tool's message with no address or password in it. The names of packages' files stay."""

    def shorten(address: re.Match[str]) -> str:
        file = _PACKAGE_FILE.search(address[0])
        return unquote(file[1]) if file else "<address>"

    text = _ADDRESS.sub(shorten, text)
    urls = [os.environ.get(case(name), "") for name in _PROXIES for case in (str.lower, str.upper)]
    for mirror in mirrors:
        urls += [mirror.url, mirror.route.http_proxy, mirror.route.https_proxy]
    for url in filter(None, urls):
        login, _, host = url.split("://")[-1].split("/")[0].rpartition("@")
        secret = login.partition(":")[2] or login
        for private in filter(None, (secret, unquote(secret), host, host.partition(":")[0])):
            text = re.sub(rf"(?<!\w){re.escape(private)}(?!\w)", "<hidden>", text)
    return text
