"""Two engines, shards, and a compiler cache between them."""

import base64
import json
import shutil
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from docker.context import ContextAPI

from tests.integration.driving import FIXTURES, Project, Torchbuild, free_port, listens, wait_for

SECRET = "s3cr3t-word"


@pytest.fixture
def redis(tmp_path):
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", SECRET, "--save", ""]
    with subprocess.Popen(["redis-server", *options], cwd=tmp_path) as server:
        try:
            wait_for(lambda: listens(port))
            yield f"redis://:{SECRET}@127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture
def web():
    objects, login = {}, f"Basic {base64.b64encode(f'me:{SECRET}'.encode()).decode()}"

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            allowed = self.headers["Authorization"] == login
            if allowed and self.command == "PUT":
                objects[self.path] = body
            content = objects.get(self.path, b"") if allowed and self.command == "GET" else b""
            self.send_response((200 if self.path in objects else 404) if allowed else 401)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_PUT = do_HEAD = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://me:{SECRET}@127.0.0.1:{server.server_port}/cache"
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shared cache"


def never_compiled(project):
    """A flag that no cache has seen, in a form that ccache counts as part of the object."""
    project.add(f"env: {{PLAIN_FLAGS: -frandom-seed={uuid.uuid4().hex}}}")


def clone(project, name):
    shutil.copytree(project.folder, project.folder.with_name(name))
    return Project(project.folder.with_name(name))


@pytest.mark.parametrize("kind", ["redis", "web", "folder"])
def test_what_one_engine_compiled_is_a_hit_on_the_other(
    kind, request, locked_plain, torchbuild, server
):
    address = request.getfixturevalue(kind)
    never_compiled(locked_plain)
    other = clone(locked_plain, "other")
    first = torchbuild.build(locked_plain, "--remote-cache", address)
    server.build(other, "--remote-cache", address)
    assert locked_plain.manifest()["cache"] == {"hits": 0, "misses": 2}
    assert other.manifest()["cache"] == {"hits": 2, "misses": 0}
    assert other.sha256 == locked_plain.sha256
    assert SECRET not in first.stderr + locked_plain.log + str(locked_plain.manifest())


def test_two_shards_merge_into_what_one_machine_builds(locked_plain, torchbuild, server, redis):
    def hashes(*projects):
        wheels = [wheel for each in projects for wheel in each.folder.glob("dist/*/*.whl")]
        return sorted((wheel.parent.name, wheel.name, wheel.read_bytes()) for wheel in wheels)

    shutil.copytree(locked_plain.folder / "ext", locked_plain.folder / "ext2")
    locked_plain.write("ext2/answer.cpp", "int answer() { return 2; }\n")
    matrix = (locked_plain.folder / "matrix.yaml").read_text()
    locked_plain.write("matrix.yaml", f"{matrix}  - {{name: second, source: ./ext2}}\n")
    one, two = clone(locked_plain, "one"), clone(locked_plain, "two")
    torchbuild.build(one, "--shard", "1/2", "--remote-cache", redis)
    server.build(two, "--shard", "2/2", "--remote-cache", redis)
    torchbuild.build(locked_plain, "--no-cache")
    assert len(hashes(one)) == len(hashes(two)) == 1
    assert hashes(one, two) == hashes(locked_plain)


def test_shares_of_a_batched_cmake_project_leave_another_engine_nothing_to_compile(
    locked_plain, torchbuild, server, folder
):
    (locked_plain.folder / "ext/setup.py").unlink()
    shutil.copytree(FIXTURES / "generating", locked_plain.folder / "ext", dirs_exist_ok=True)
    with (locked_plain.folder / "ext/CMakeLists.txt").open("a") as lists:
        lists.write(f"# {locked_plain.folder}\n")
    locked_plain.add("batch: true", f"env: {{CXXFLAGS: -frandom-seed={uuid.uuid4().hex}}}")
    for share in ("1/2", "2/2"):
        result = torchbuild.build(locked_plain, "--share", share, "--remote-cache", folder)
        assert json.loads(result.stdout)["entries"][0]["status"] == "shared"
    assert not list(locked_plain.folder.glob("dist/*/*.whl"))
    last = clone(locked_plain, "last")
    server.build(last, "--remote-cache", folder)
    assert "the shares have 1, 1 compiler calls" in locked_plain.output("share.log").read_text()
    assert last.manifest()["cache"] == {"hits": 4, "misses": 0}


def test_an_unreachable_cache_is_a_warning(locked_plain, server):
    address = f"redis://:{SECRET}@127.0.0.1:{free_port()}"
    result = server.build(locked_plain, "--remote-cache", address)
    assert "warning: The shared cache redis://127.0.0.1" in result.stderr
    assert SECRET not in result.stderr
    never_compiled(locked_plain)
    server.build(locked_plain, "--remote-cache", address, "--share", "1/2", code=3)


def test_a_context_selects_the_engine(locked_plain, server, private_engine, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    (tmp_path / "config.json").write_text("{}")
    ContextAPI.create_context("far", host=private_engine.host)
    variables = {name: text for name, text in server.environment.items() if name != "DOCKER_HOST"}
    far = Torchbuild(variables | {"DOCKER_CONFIG": str(tmp_path), "DOCKER_CONTEXT": "far"})
    mounts = far.run("shell", "plain", "-c", "cat /proc/self/mountinfo", cwd=locked_plain.folder)
    assert str(private_engine.disk) in mounts.stdout
    assert not any(text in mounts.stdout for text in (str(tmp_path), "docker.sock"))
