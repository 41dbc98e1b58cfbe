"""Another engine, hosts that are not Debian, and archives that drop what was locked."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.driving import ROOT, Torchbuild
from tests.integration.no_debian import LIKE_FEDORA, LIKE_UBUNTU, LIKE_UBUNTU_WITH_KEYS, SNAPSHOT


def forget(torchbuild, pattern):
    """Remove these downloads, and Debian's package lists."""
    cache = Path(torchbuild.environment["TORCHBUILD_CACHE_DIR"])
    for path in [
        *cache.glob("indexes/deb-*"),
        *(f.parent for f in cache.glob(f"files/*/{pattern}")),
    ]:
        shutil.rmtree(path)


def with_settings(torchbuild, **settings):
    variables = {f"TORCHBUILD_DEBIAN_{name.upper()}": text for name, text in settings.items()}
    return Torchbuild(torchbuild.environment | variables)


@pytest.fixture
def elsewhere(torchbuild, debian_image, archive):
    yield with_settings(torchbuild, image=debian_image)
    archive.dropped, archive.lost, archive.asked = [], [], []


def test_rootless_podman_builds_the_same_wheel(locked_plain, bundled, environment):
    command = [sys.executable, ROOT / "scripts/compare_engines.py", "matrix.yaml"]
    command += ["--engine", "rootless-podman", "--suite", "trixie"]
    result = subprocess.run(
        command, cwd=locked_plain.folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]
    assert "Podman" in result.stdout
    assert result.stdout.count(bundled.sha256) == 2


def test_every_host_makes_the_same_lock(plain, elsewhere, archive):
    plain.add("apt: [zlib1g-dev]")
    locks = []
    for host in ([], LIKE_UBUNTU_WITH_KEYS, LIKE_FEDORA):
        archive.asked = []
        elsewhere.run("matrix", "lock", "--upgrade", cwd=plain.folder, prefix=host)
        locks.append((plain.folder / "matrix.lock").read_text())
        assert bool(archive.asked) == bool(host)
    assert locks == [locks[0]] * 3
    assert "zlib1g-dev" in locks[0] and "127.0.0.1" not in locks[0]


@pytest.mark.extended
def test_the_image_has_the_keys_that_an_outdated_keyring_lacks(plain, elsewhere, tmp_path):
    keys = "/usr/share/keyrings/debian-archive"
    script = f'mount --bind {keys}-removed-keys.gpg {keys}-keyring.gpg && exec "$@"'
    outdated = ["unshare", "--mount", "sh", "-c", script, "sh"]
    chosen = with_settings(elsewhere, keyring=shutil.copy(f"{keys}-removed-keys.gpg", tmp_path))
    for host in ([], LIKE_FEDORA):
        refused = chosen.run("matrix", "lock", cwd=plain.folder, prefix=host, code=3)
        assert "keys do not sign it" in refused.stderr
    for host in (outdated, LIKE_UBUNTU):
        (plain.folder / "matrix.lock").unlink(missing_ok=True)
        elsewhere.run("matrix", "lock", cwd=plain.folder, prefix=host)


def test_a_lock_from_debian_is_fetched_elsewhere_after_a_file_was_dropped(
    locked_plain, elsewhere, archive
):
    def bundle(**options):
        return elsewhere.run(
            "bundle", "b.tar", cwd=locked_plain.folder, prefix=LIKE_FEDORA, **options
        )

    forget(elsewhere, "[ms][ae][wd]*.deb")
    archive.lost = ["/mawk_"]
    assert "mawk_" in bundle(code=3).stderr
    archive.lost, archive.dropped = [], ["/mawk_"]
    bundle()
    assert any(path.startswith("/debian/pool/main/s/sed/") for path in archive.asked)
    assert archive.asked[-1].startswith(f"{SNAPSHOT}/pool/main/m/mawk/")


def test_a_base_takes_from_its_snapshot_what_its_mirror_dropped(
    plain, elsewhere, archive, debian_image
):
    plain.add(f"base: {debian_image}:bookworm-slim", "apt: [ed]")
    archive.dropped = ["/dists/"]
    elsewhere.run("matrix", "lock", cwd=plain.folder)
    forget(elsewhere, "ed_*.deb")
    archive.dropped, archive.lost = [], ["/ed_"]
    result = elsewhere.build(plain, "--locked", code=3)
    assert json.loads(result.stdout)["entries"][0]["cause"] == "download-missing"
    assert "no longer have ed_" in result.stderr
    archive.dropped, archive.lost = ["/ed_"], []
    elsewhere.run("bundle", "b.tar", cwd=plain.folder)
    assert archive.asked[-1].startswith(f"{SNAPSHOT}/pool/main/e/ed/")
