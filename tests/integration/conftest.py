"""The real engine, and torchbuild as a user runs it.

The tests have a cache folder of their own, and so their own images and volumes, which they remove.
TORCHBUILD_TEST_CACHE names a folder to keep between runs instead.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import docker
import pytest
from docker.errors import ImageNotFound
from testcontainers.core.config import testcontainers_config

from builder.fetch.context import Context
from builder.model.value import digest
from builder.runtime.choice import connect
from tests.integration.cluster import ClusterUser
from tests.integration.driving import (
    PrivateEngine,
    Project,
    Torchbuild,
    free_port,
    listens,
    need_root,
    oldest,
    wait_for,
)
from tests.integration.no_debian import SNAPSHOT, SOURCES, Archive

# Its helper image cannot be pulled everywhere; each test removes its own containers.
testcontainers_config.ryuk_disabled = True


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each process builds its own toolchains, so tests that need the same one stay together.

    The light toolchain's tests would take far longer than the others, which take on those that
    bring a runtime, a base or a host of their own.
    """
    for item in items:
        if "environment" in item.fixturenames:
            light = {"plain", "bundled"}.intersection(item.fixturenames)
            own = {"cluster_user", "base"}.intersection(item.fixturenames)
            own = own or item.path.stem == "test_other_hosts"
            item.add_marker(pytest.mark.xdist_group("plain" if light and not own else "cuda"))


def _environment(host, cache):
    ignored = ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "TORCHBUILD_REMOTE_CACHE")
    return {name: text for name, text in os.environ.items() if name not in ignored} | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DOCKER_HOST": host,
        "TORCHBUILD_CACHE_DIR": str(cache),
    }


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    kept = os.environ.get("TORCHBUILD_TEST_CACHE")
    cache = Path(kept) if kept else tmp_path_factory.mktemp("shared-cache")
    variables = _environment(os.environ.get("DOCKER_HOST") or connect().endpoint, cache)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", variables["DOCKER_HOST"])
        yield variables
    if not kept:
        Torchbuild(variables).run("clean", "--all")


@pytest.fixture(scope="session")
def torchbuild(environment):
    return Torchbuild(environment)


@pytest.fixture
def project(tmp_path):
    """A folder whose matrix builds `tiny`, a torch extension with one CUDA kernel."""
    return Project.copy("tiny", tmp_path / "project").folder


@pytest.fixture
def plain(tmp_path):
    return Project.copy("plain", tmp_path / "my 项目")


@pytest.fixture(scope="session")
def bundled(torchbuild, tmp_path_factory):
    """A built `plain` project, with its bundle."""
    project = Project.copy("plain", tmp_path_factory.mktemp("bundled") / "project")
    torchbuild.build(project)
    torchbuild.run("bundle", "offline.tar", cwd=project.folder)
    return project


@pytest.fixture(scope="session")
def private_engine():
    need_root()
    # Short, since a socket's path is limited.
    engine = PrivateEngine(Path(tempfile.mkdtemp(prefix="tb-")))
    try:
        engine.start()
        yield engine
    finally:
        engine.remove()
        shutil.rmtree(engine.folder)


@pytest.fixture(scope="session")
def offline_build(private_engine, bundled, tmp_path_factory):
    """The private engine's first build: empty engine, empty cache, and no route out."""
    folder = tmp_path_factory.mktemp("server")
    server = Torchbuild(_environment(private_engine.host, folder / "cache"))
    project = Project.copy("plain", folder / "project")
    bundle = bundled.folder / "offline.tar"
    server.build(project, "--bundle", bundle, prefix=["unshare", "--net"])
    return server, project


@pytest.fixture
def server(offline_build):
    """torchbuild on the private engine, with the toolchain of `plain` and nothing compiled."""
    torchbuild = offline_build[0]
    torchbuild.run("clean", "trees", "compiler-cache", "wheels")
    return torchbuild


@pytest.fixture
def locked_plain(plain, bundled):
    """`plain` with the lock whose images the engines already have."""
    shutil.copy(bundled.folder / "matrix.lock", plain.folder)
    return plain


@pytest.fixture(scope="session")
def cluster_user(environment, bundled):
    need_root()
    # Outside pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="tb-") as home:
        context = Context.at(Path(environment["TORCHBUILD_CACHE_DIR"]))
        yield ClusterUser(Path(home), context, bundled.folder / "offline.tar")


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("registry"), free_port()
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(folder / "data")}},
        "http": {"addr": f"127.0.0.1:{port}"},
    }
    (folder / "config.yml").write_text(json.dumps(settings))
    command = ["docker-registry", "serve", folder / "config.yml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: listens(port))
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def archive():
    with Archive() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def debian_image(registry, archive, environment, bundled):
    """The repository of an image like Debian's own, whose sources name `archive`."""
    need_root()
    client, name = docker.DockerClient(environment["DOCKER_HOST"]), f"{registry}/debian"
    owner = digest(environment["TORCHBUILD_CACHE_DIR"])[:8]
    script = 'printf %s "$0" >/etc/apt/sources.list.d/debian.sources'
    container = client.containers.run(
        oldest(client.images.list(f"torchbuild-{owner}-root")),
        ["sh", "-c", script, SOURCES.format(url=archive.url, snapshot=SNAPSHOT)],
        network_mode="none",
        detach=True,
    )
    assert container.wait()["StatusCode"] == 0
    client.api.import_image_from_stream(container.export(), repository=name, tag="bookworm-slim")
    container.remove()
    tags = [f"{name}:{suite}-slim" for suite in ("bookworm", "bullseye", "trixie")]
    for tag in tags:
        client.api.tag(tags[0], *tag.rsplit(":", 1))
        assert "errorDetail" not in client.images.push(tag)
    for tag in tags:
        client.images.remove(tag)
    yield name
    for tag in tags:
        with suppress(ImageNotFound):
            client.images.remove(tag, force=True)
