import base64
import hashlib
import shutil
import subprocess
import tempfile
from email.utils import formatdate
from pathlib import Path

import pytest

from builder.errors import InputError, NetworkError, UnavailableError
from builder.solve.debian import host_apt
from builder.solve.debian import packages as debian

pytestmark = pytest.mark.skipif(
    not (shutil.which("apt-get") and shutil.which("gpg")), reason="needs apt and gpg"
)

PACKAGES = {
    "libc": "Essential: yes",
    "apt": "Depends: libc",
    "mawk": "Provides: awk",
    "gawk": "Provides: awk",
    "g++": "Depends: gawk | awk, pool\nRecommends: manual",
    "pool": "Depends: libc",
    "manual": "Depends: absent",
}
SOURCE = ("ext_1.orig-docs.tar.gz", "ext_1.orig.tar.xz", "ext_1.orig.tar.xz.asc", "ext_1-2.diff.gz")


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture(scope="module")
def gpg():
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments, text=b""):
            command = ["gpg", "--homedir", home, "--batch", "--passphrase", "", *arguments]
            return subprocess.run(command, input=text, capture_output=True, check=True).stdout

        for name in ("archive", "other"):
            run("--quick-generate-key", name, "ed25519", "sign", "never")
        yield run
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)


@pytest.fixture(autouse=True)
def archive(site, gpg, tmp_path, monkeypatch):
    packages = ""
    for name, fields in PACKAGES.items():
        path, body = f"pool/main/{name[0]}/{name}/{name}_1+b~1_amd64.deb", name.encode()
        site.files[f"/{path}"] = body
        packages += (
            f"Package: {name}\nVersion: 2:1+b~1\nArchitecture: amd64\n{fields}\n"
            f"Filename: {path}\nSize: {len(body)}\nSHA256: {sha256(body)}\n\n"
        )
    sources = "Package: ext\nBinary: libext\nVersion: 1-2\nDirectory: pool/main/e/ext\n"
    sources += "Checksums-Sha256:\n" + "".join(f" {sha256(b'x')} 1 {file}\n" for file in SOURCE)
    site.files["/pool/main/e/ext/ext_1-2.diff.gz"] = b"x"
    release = f"Codename: test\nDate: {formatdate(0, usegmt=True)}\nComponents: main\nSHA256:\n"
    for path, text in {"binary-amd64/Packages": packages, "source/Sources": sources}.items():
        site.files[f"/dists/test/main/{path}"] = text.encode()
        release += f" {sha256(text.encode())} {len(text)} main/{path}\n"
    site.files["/dists/test/InRelease"] = gpg("-u", "archive", "--clearsign", text=release.encode())
    (tmp_path / "keys.gpg").write_bytes(gpg("--export", "archive"))
    monkeypatch.setenv("TORCHBUILD_DEBIAN_KEYRING", str(tmp_path / "keys.gpg"))


def names(artifacts):
    return [artifact.name for artifact in artifacts]


def test_a_root_and_then_only_what_it_lacks(site, context):
    root = debian.resolve_root(context, "test")
    assert names(root) == ["apt", "libc", "mawk"]
    added = debian.resolve(context, "test", ["g++"], root)
    assert [path.read_text() for path in context.store.fetch_all(added)] == ["g++", "pool"]
    assert (added[1].version, added[1].location) == ("2:1+b~1", "pool/main/p/pool")
    assert len(site.asked("/dists/test/InRelease")) == 1


def test_offers_takes_names_literally(context):
    assert debian.offers(context, "test", "g++")
    assert not debian.offers(context, "test", "m.wk")


@pytest.mark.parametrize(
    ("package", "said"),
    [
        ("manual", "Depends: absent"),
        ("mawks", "Did you mean mawk"),
        ("m.wk", "has no package"),
        ("libc-", "has no package"),
        ("-oDebug=1", "not a Debian package"),
        ("mawk=9", "'9' for 'mawk'"),
    ],
)
def test_what_cannot_be_had(context, package, said):
    with pytest.raises(InputError, match=said):
        debian.resolve(context, "test", [package])


def test_another_key_is_refused(context, gpg, tmp_path):
    assert debian.resolve_root(context, "test")
    (tmp_path / "keys.gpg").write_bytes(gpg("--export", "other"))
    with pytest.raises(NetworkError) as caught:
        debian.resolve_root(context, "test")
    assert caught.value.cause == "bad-signature"


def test_a_changed_list_is_refused(site, context):
    path = "/dists/test/main/binary-amd64/Packages"
    site.files[path] = site.files[path].replace(b"gawk", b"hawk")
    with pytest.raises(NetworkError, match="Hash Sum mismatch"):
        debian.resolve_root(context, "test")


def test_a_busy_mirror_with_a_login(site, context, events, monkeypatch):
    site.login = "Basic " + base64.b64encode(b"me:s3@/cret").decode()
    monkeypatch.setenv("TORCHBUILD_DEBIAN_MIRROR", site.url.replace("//", "//me:s3%40%2Fcret@"))
    site.faults["/dists/test/InRelease"] = [503, 503]
    assert len(context.store.fetch_all(debian.resolve_root(context, "test"))) == 3
    assert "trying again" in str(events)
    assert "cret" not in str(events)


def test_a_snapshot_has_the_suite_that_the_mirror_dropped(site, new_site, context, monkeypatch):
    monkeypatch.setenv("TORCHBUILD_DEBIAN_MIRROR", new_site().url)
    with pytest.raises(NetworkError, match="TORCHBUILD_DEBIAN_SNAPSHOT"):
        debian.resolve_root(context, "test")
    monkeypatch.setenv("TORCHBUILD_DEBIAN_SNAPSHOT", site.url)
    assert len(context.store.fetch_all(debian.resolve_root(context, "test"))) == 3


def test_a_folder_is_a_mirror(site, context, tmp_path, monkeypatch):
    for path, body in site.files.items():
        file = tmp_path / "my copy" / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(body)
    monkeypatch.setenv("TORCHBUILD_DEBIAN_MIRROR", str(tmp_path / "my copy"))
    assert len(context.store.fetch_all(debian.resolve_root(context, "test"))) == 3
    assert not site.requests


def test_the_hosts_hooks_do_not_run(context, tmp_path):
    with (tmp_path / "apt.conf").open("a") as file:
        file.write(f'APT::Update::Pre-Invoke {{"touch {tmp_path}/ran";}};')
    assert debian.resolve_root(context, "test")
    assert not (tmp_path / "ran").exists()


def test_parts_of_a_source_package(context):
    upstream = debian.source_package(context, "test", "ext", ["orig"])
    assert [part.file for part in upstream] == ["ext_1.orig.tar.xz", "ext_1.orig-docs.tar.gz"]
    (packaging,) = debian.source_package(context, "test", "ext", ["debian"])
    assert context.store.fetch(packaging).read_bytes() == b"x"
    with pytest.raises(InputError, match="It has ext=1-2"):
        debian.source_package(context, "test", "libext", ["orig"])


def test_a_machine_without_apt_or_an_engine_is_told_where_to_lock(context, monkeypatch):
    monkeypatch.setattr(host_apt, "is_installed", lambda: False)
    with pytest.raises(UnavailableError, match="on Debian;"):
        debian.resolve_root(context, "test")


def test_apt_gets_the_proxy_and_login_that_downloads_get(site, new_site, context, monkeypatch):
    proxy = new_site()
    proxy.files = {site.url + path: body for path, body in site.files.items()}
    proxy.login = "Basic " + base64.b64encode(b"me:s3cret").decode()
    Path("logins").write_text("machine 127.0.0.1 login me password s3cret")
    monkeypatch.setenv("NETRC", "logins")
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert len(context.store.fetch_all(debian.resolve_root(context, "test"))) == 3
    assert not site.requests
