import base64
import platform
import shutil
import ssl
import subprocess

import pytest

from builder.errors import InputError, NetworkError
from builder.fetch.mirrors import Mirror
from builder.fetch.settings import apt, conda, pypi
from builder.model.credentials import scrub

PATH = "/noarch/tool-1-0.conda"
LOGIN = "Basic " + base64.b64encode(b"me:s3@cret").decode()
needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="apt is not installed")


def indexes():
    return [index.mirror.url for index in pypi.index_settings().indexes]


def test_defaults_come_from_the_tools():
    assert [url.rpartition("/")[2] for url in indexes()] == ["simple"]
    assert conda.mirrors()[-1].url.endswith("/conda-forge/")


def test_pip_then_uv_then_our_variable(tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex_url = http://pip.test\nextra-index-url =\n  http://a.test\n  http://b.test"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert indexes()[-3:] == ["http://a.test", "http://b.test", "http://pip.test"]
    monkeypatch.setenv("PIP_INDEX_URL", "http://variable.test")
    assert indexes()[-1] == "http://variable.test"
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    (tmp_path / "own.toml").write_text(
        '[[index]]\nname = "my-site"\nurl = "http://uv.test"\ndefault = true\n'
        '[[index]]\nurl = "http://explicit.test"\nexplicit = true'
    )
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "own.toml"))
    monkeypatch.setenv("UV_INDEX_MY_SITE_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_MY_SITE_PASSWORD", "s3@cret")
    assert indexes() == ["http://me:s3%40cret@uv.test"]
    monkeypatch.setenv("TORCHBUILD_PYPI_MIRROR", "http://ours.test")
    assert indexes() == ["http://ours.test"]


@pytest.mark.parametrize(
    "text",
    [
        "channel_alias: http://m.test/",
        "custom_channels: {conda-forge: 'http://m.test'}",
        "channels: [defaults, 'http://m.test/conda-forge']",
        "mirrored_channels: {conda-forge: ['http://${HOST}/conda-forge']}",
    ],
)
def test_conda_settings(tmp_path, monkeypatch, text):
    monkeypatch.setenv("HOST", "m.test")
    (tmp_path / ".condarc").write_text(text)
    assert conda.mirrors()[0].url == "http://m.test/conda-forge"


@pytest.mark.parametrize("variable", ["PIP_CONFIG_FILE", "UV_CONFIG_FILE", "CONDARC"])
def test_a_broken_settings_file_is_named_and_not_quoted(tmp_path, monkeypatch, variable):
    (tmp_path / "settings").write_text("{[ s3cret")
    monkeypatch.setenv(variable, str(tmp_path / "settings"))
    with pytest.raises(InputError, match="settings cannot be parsed") as caught:
        pypi.index_settings(), conda.mirrors()
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("url", ["m.test/s3cret", "http://me:s3cret/x@m.test", "http://[s3cret"])
def test_a_bad_address_names_its_setting(monkeypatch, url):
    monkeypatch.setenv("TORCHBUILD_CONDA_MIRROR", url)
    with pytest.raises(InputError, match="TORCHBUILD_CONDA_MIRROR") as caught:
        conda.mirrors()
    assert "s3cret" not in str(caught.value)


def run_on(monkeypatch, system):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": system})
    monkeypatch.setattr(apt, "TOOL_DEFAULTS", ())


@needs_apt
def test_apt_settings(tmp_path, monkeypatch):
    run_on(monkeypatch, "debian")
    (tmp_path / "apt/apt.conf.d").mkdir(parents=True)
    (tmp_path / "apt/apt.conf.d/proxy").write_text('Acquire::http::Proxy "http://proxy.test";')
    (tmp_path / "apt/auth.conf").write_text("machine m.test\nlogin me\npassword s3@cret\n")
    (tmp_path / "debian.list").write_text("# first\nhttps://m.test/debian\tpriority:1\n")
    (tmp_path / "apt/sources.list").write_text(
        "deb http://vendor.test/linux/debian bookworm stable\n"
        "deb http://m.test/debian-security bookworm-security main\n"
        f"deb mirror+file:{tmp_path}/debian.list bookworm main\n"
    )
    (mirror,) = apt.known_mirrors()
    assert mirror.url == "https://me:s3%40cret@m.test/debian"
    assert mirror.route.https_proxy == "http://proxy.test"


UBUNTU = (
    "deb http://ubuntu.test/ubuntu noble main\ndeb http://ubuntu.test/ubuntu noble-updates main\n"
)
DEBIAN = "deb http://m.test/debian bookworm main\n"
UPDATES = "deb http://m.test/debian bookworm-updates main\n"
YARN = "deb http://yarn.test/debian/ stable main\n"
VENDOR = "deb http://vendor.test/repo/debian bookworm main\n"


@needs_apt
@pytest.mark.parametrize(
    ("system", "own", "added", "expected"),
    [
        ("ubuntu", UBUNTU, YARN, []),
        ("ubuntu", UBUNTU + YARN + VENDOR, "", []),
        ("ubuntu", UBUNTU, YARN + DEBIAN + UPDATES, ["http://m.test/debian/"]),
        ("debian", DEBIAN + VENDOR, YARN, ["http://m.test/debian/"]),
        ("debian", "", YARN + VENDOR, []),
    ],
)
def test_a_vendor_is_no_debian_mirror_before_apt_has_lists(
    tmp_path, monkeypatch, system, own, added, expected
):
    run_on(monkeypatch, system)
    (tmp_path / "apt/sources.list.d").mkdir(parents=True)
    (tmp_path / "apt/sources.list").write_text(own)
    (tmp_path / "apt/sources.list.d/added.list").write_text(added)
    assert [mirror.url for mirror in apt.known_mirrors()] == expected


@needs_apt
@pytest.mark.parametrize(
    ("system", "origin", "expected"),
    [
        ("debian", "yarn", []),
        ("ubuntu", "yarn", []),
        ("ubuntu", "Debian", ["http://m.test/debian/"]),
    ],
)
def test_the_origin_decides_once_apt_has_lists(tmp_path, monkeypatch, system, origin, expected):
    run_on(monkeypatch, system)
    (lists := tmp_path / "apt/lists").mkdir(parents=True)
    (tmp_path / "apt/sources.list").write_text("deb [arch=amd64] http://m.test/debian stable main")
    release = f"Origin: {origin}\nSuite: stable\nComponents: main\nArchitectures: amd64\n"
    (lists / "m.test_debian_dists_stable_Release").write_text(release)
    (lists / "m.test_debian_dists_stable_main_binary-amd64_Packages").write_text("")
    (tmp_path / "apt/status").write_text("")
    assert [mirror.url for mirror in apt.known_mirrors()] == expected


def test_another_system_uses_a_tools_default(tmp_path, monkeypatch):
    pattern = apt.TOOL_DEFAULTS[0][1]
    monkeypatch.setattr(apt, "TOOL_DEFAULTS", [(tmp_path / "Debian.info", pattern)])
    assert apt.known_mirrors() == ()
    (tmp_path / "Debian.info").write_text("Suite: sid\nBaseURI: http://m.test/debian/\n")
    assert apt.known_mirrors()[0].url == "http://m.test/debian"


def test_a_login_goes_to_its_own_server_only(site, new_site, store, monkeypatch):
    elsewhere = new_site()
    site.login, site.files[PATH] = LOGIN, elsewhere.url + PATH
    monkeypatch.setenv("TORCHBUILD_CONDA_MIRROR", site.url.replace("//", "//me:s3%40cret@"))
    assert store.fetch(elsewhere.offer()).exists()
    assert elsewhere.asked(PATH)[0]["Authorization"] is None


def test_netrc(site, store, tmp_path):
    site.login = LOGIN
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login me password s3@cret")
    (tmp_path / ".netrc").chmod(0o600)
    assert store.fetch(site.offer()).exists()


@pytest.mark.parametrize("fault", [401, 404, 503])
def test_no_message_holds_the_address(site, store, events, monkeypatch, fault):
    url = site.url.replace("//", "//me:s3cret@") + "/t/s3cret"
    monkeypatch.setenv("TORCHBUILD_CONDA_MIRROR", url)
    site.faults["/t/s3cret" + PATH] = [fault] * 9
    with pytest.raises(NetworkError) as caught:
        store.fetch(site.offer())
    assert "s3cret" not in f"{caught.value}{events}"
    assert "127.0.0.1" not in f"{caught.value}{events}"


def test_the_log_names_the_file_and_not_the_address(site, store, monkeypatch, caplog):
    caplog.set_level("DEBUG", logger="builder")
    site.login, artifact = LOGIN, site.offer()
    monkeypatch.setenv("TORCHBUILD_CONDA_MIRROR", site.url.replace("//", "//me:s3%40cret@"))
    store.fetch(artifact)
    store.fetch(artifact)
    assert caplog.messages == [
        "Reused 0 of 1 files from the store",
        "Fetched tool-1-0.conda (10240 bytes) from the mirror in TORCHBUILD_CONDA_MIRROR",
        "Reused 1 of 1 files from the store",
    ]
    assert "cret" not in caplog.text
    assert "127.0.0.1" not in caplog.text


def test_scrub_keeps_file_names_only():
    mirror = Mirror("https://me:s3cret@m.test/t/token", "a mirror")
    text = "GET `https://m.test/t/token/a%2B1.whl?sig=x` (https://m.test/t/token). m.test s3cret"
    assert scrub(text, mirror.addresses) == "GET `a+1.whl` (<address>). <hidden> <hidden>"


def test_a_proxy_and_its_exceptions(site, new_site, store, tmp_path, monkeypatch):
    proxy, artifact = new_site(), site.offer()
    proxy.files[site.url + PATH] = site.files[PATH]
    address = proxy.url.replace("//", "//me:s3%40cret@")
    (tmp_path / ".condarc").write_text(f"proxy_servers: {{http: '{address}'}}")
    store.fetch(artifact).unlink()
    assert proxy.requests[0][2]["Proxy-Authorization"] == LOGIN
    assert not site.requests
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    store.fetch(artifact)
    assert len(proxy.requests) == len(site.requests) == 1


def test_a_site_ca(new_site, store, events, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=site"
    name = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *name], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("ca.pem", "key.pem")
    site = new_site(tls)
    monkeypatch.setenv("TORCHBUILD_CONDA_MIRROR", site.url)
    with pytest.raises(NetworkError, match="SSL_CERT_FILE"):
        store.fetch(site.offer())
    assert not events
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match=r"absent\.pem"):
        store.fetch(site.offer())
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert store.fetch(site.offer()).exists()
