"""The addresses that Debian's own image supplies, and what is said when it cannot be had."""

from types import SimpleNamespace

import pytest

from builder.errors import NetworkError, NoEngineError, UnavailableError
from builder.fetch.debian_images import DebianImage, DebianImages
from builder.fetch.faults import MissingFileError
from builder.fetch.settings import apt
from builder.fetch.store import Store
from builder.model.lock import Artifact
from builder.solve.debian import choice

MIRROR, SNAPSHOT = "http://m.test/debian", "http://s.test/archive/debian/20250520T000000Z"
SECURITY = "http://s.test/archive/debian-security/20250520T000000Z"
DEB822 = f"""\
Types: deb
# {SNAPSHOT}
URIs: {MIRROR}
Suites: bookworm bookworm-updates

Types: deb
# {SECURITY}
URIs: {MIRROR}-security
"""
ONE_LINE = f"""\
# deb {SNAPSHOT} bullseye main
deb {MIRROR} bullseye main
# deb {SECURITY} bullseye-security main
deb {MIRROR}-security bullseye-security main
# deb {SNAPSHOT} bullseye-updates main
deb [signed-by=/keys.gpg] {MIRROR} bullseye-updates main
"""


@pytest.fixture(autouse=True)
def no_mirror(monkeypatch):
    monkeypatch.setattr(apt, "_source_urls", list)
    monkeypatch.setattr(apt, "TOOL_DEFAULTS", ())


def addresses(sources):
    return [(each.url, each.snapshot) for each in DebianImage(None, "", sources).mirrors()]


@pytest.mark.parametrize("sources", [DEB822, ONE_LINE])
def test_the_mirror_comes_before_the_snapshot(sources):
    assert addresses(sources) == [(MIRROR, False), (SNAPSHOT, True)]


def test_the_users_mirror_replaces_that_of_the_image(monkeypatch):
    monkeypatch.setenv("TORCHBUILD_DEBIAN_MIRROR", "http://own.test/debian")
    assert addresses(DEB822) == [(SNAPSHOT, True)]


def test_with_no_mirror_and_no_engine_both_are_named_and_the_engine_is_sought_once(tmp_path):
    tries = []

    def connect():
        tries.append(1)
        raise NoEngineError("No engine answers.", "Start one.")

    files = [
        Artifact(kind="debian", name=name, file=f"{name}.deb", sha256=name * 64, location="pool")
        for name in "abc"
    ]
    with pytest.raises(UnavailableError) as caught:
        Store(tmp_path, images=DebianImages(connect)).fetch_all(files)
    assert caught.value.cause == "no-debian-mirror"
    assert all(text in str(caught.value) for text in ("TORCHBUILD_DEBIAN_MIRROR", "Start one."))
    assert tries == [1]


class OneImage:
    def instead_of(self, lack, suite, notify):
        return DebianImage(None, "", DEB822)


@pytest.mark.parametrize(
    ("own", "failure", "asked"),
    [
        ({}, MissingFileError, [MIRROR, SNAPSHOT]),
        ({}, NetworkError, [MIRROR]),
        ({"SNAPSHOT": "http://old.test"}, MissingFileError, [MIRROR, "http://old.test", SNAPSHOT]),
        ({"MIRROR": "http://own.test"}, MissingFileError, ["http://own.test", SNAPSHOT]),
        ({"MIRROR": "http://own.test"}, NetworkError, ["http://own.test"]),
    ],
)
def test_old_lists_serve_only_when_the_suite_was_dropped(monkeypatch, own, failure, asked):
    for name, url in own.items():
        monkeypatch.setenv(f"TORCHBUILD_DEBIAN_{name}", url)
    urls = []

    def refuse(context, lists, stack):
        urls.append(lists.mirror.url)
        raise failure("No lists.")

    monkeypatch.setattr(choice, "_open", refuse)
    context = SimpleNamespace(debian_images=OneImage(), notify=None)
    with pytest.raises(failure), choice.opened(context, "bookworm"):
        pass
    assert urls == asked
