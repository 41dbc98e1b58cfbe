"""The Apptainer runtime, with a program in Apptainer's place that notes its arguments."""

import json
import os
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from builder.errors import BuildError, EngineError, InputError, NoEngineError
from builder.host import limits
from builder.model.files import EPOCH
from builder.runtime.apptainer import gpu
from builder.runtime.apptainer.dockerfile import instructions
from builder.runtime.choice import connect
from builder.runtime.values import Spec

# It runs the container's start script on the host.
PROGRAM = """#!{python}
import json, os, re, sys
words = sys.argv[1:]
if words == ["--version"]:
    sys.exit(print("apptainer version {version}"))
json.dump([words, dict(os.environ)], open("{folder}/call.json", "w"))
if os.path.exists("{folder}/refuse"):
    print("FATAL:   user namespaces are not enabled", file=sys.stderr)
    sys.exit(255)
if setup := re.search(r'source=([^"]+/setup)"', " ".join(words)):
    os.execve("/bin/sh", ["sh", setup[1] + "/start"], {{}})
"""


@pytest.fixture
def install(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{home}:/usr/bin:/bin")

    def write(version="1.4.5-1.el9"):
        text = PROGRAM.format(python=sys.executable, version=version, folder=home)
        (home / "apptainer").write_text(text)
        (home / "apptainer").chmod(0o755)

    return write


@pytest.fixture
def runtime(install):
    install()
    runtime = connect()
    build(runtime, "low", "FROM scratch\nENV A=1")
    return runtime


def build(runtime, tag, text, **files):
    runtime.images.build(tag, {"Dockerfile": text.encode(), **files}, lambda _: None)


def output_of(runtime, script, **more):
    lines = []
    with runtime.temporary(Spec(image="low", command=["sh", "-c", script], **more)) as container:
        return container.run(lines.append), lines


def last_call(home):
    return json.loads((home / "call.json").read_text())


def test_docker_comes_first_unless_the_user_chooses(install, serve, monkeypatch):
    install()
    assert connect().describe().product == "Apptainer"
    assert connect().describe().version == "1.4.5"
    serve()
    assert connect().endpoint.endswith("default.sock")
    monkeypatch.setenv("TORCHBUILD_RUNTIME", "Apptainer")
    assert connect().describe().product == "Apptainer"
    monkeypatch.setenv("TORCHBUILD_RUNTIME", "lxc")
    with pytest.raises(InputError, match="docker or apptainer"):
        connect()


def test_a_named_engine_that_is_down_is_not_replaced(install, home, monkeypatch):
    install()
    monkeypatch.setenv("DOCKER_HOST", f"unix://{home}/named.sock")
    with pytest.raises(EngineError, match=r"named\.sock"):
        connect()


def test_the_option_wins_over_the_variable(install, cli, monkeypatch):
    install()
    monkeypatch.setenv("TORCHBUILD_RUNTIME", "docker")
    assert "No Docker engine" in cli("doctor")[1]
    assert "Apptainer 1.4.5" in cli("doctor", "--runtime", "apptainer")[1]


def test_both_reasons_are_given_when_neither_works(install, home):
    install()
    (home / "refuse").touch()
    with pytest.raises(NoEngineError, match=r"No Docker.*user namespaces are not enabled"):
        connect()


def test_an_old_release_and_an_unusable_folder_are_refused(install, tmp_path, monkeypatch):
    install("1.3.6")
    with pytest.raises(EngineError, match=r"1\.3\.6 is older"):
        connect()
    monkeypatch.setenv("TORCHBUILD_CACHE_DIR", str(tmp_path / "a:b"))
    with pytest.raises(EngineError, match="colon"):
        connect()


def test_a_container_that_apptainer_refuses_is_the_engines_fault(runtime, home):
    assert output_of(runtime, "echo mine; exit 255") == (255, [b"mine\n"])
    (home / "refuse").touch()
    container = runtime.create(Spec(image="low", command=["true"]))
    with pytest.raises(EngineError, match="user namespaces are not enabled"):
        container.run(print)
    assert not container.state().started


def test_a_runtime_that_has_worked_can_be_cleaned_with_no_new_container(runtime, home):
    (home / "refuse").touch()
    assert [each.name for each in connect().holdings()] == ["low"]


def test_a_cache_folder_that_cannot_be_made_is_named(install, tmp_path, monkeypatch):
    install()
    (tmp_path / "file").touch()
    monkeypatch.setenv("TORCHBUILD_CACHE_DIR", str(tmp_path / "file/cache"))
    with pytest.raises(EngineError, match="cannot be written"):
        connect()


def test_an_attached_container_can_be_stopped(runtime, tmp_path):
    started = tmp_path / "started"
    os.mkfifo(started)
    container = runtime.create(Spec(image="low", command=["sh", "-c", f": >{started}; sleep 600"]))
    with ThreadPoolExecutor() as pool:
        code = pool.submit(container.interact, False)
        started.read_bytes()
        container.stop()
    assert code.result() == 143


def test_variables_stay_text_and_out_of_the_command_line(runtime, home):
    value = "$(echo run) 'a' \"b\" `c`"
    found = output_of(runtime, 'echo "$A"; printf %s "$B"', environment={"B": value})
    assert found == (0, [b"1\n", value.encode()])
    assert "echo run" not in json.dumps(last_call(home))


def test_only_a_container_that_asks_has_a_network_or_gpus(runtime, home, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2")
    show = 'echo "$CUDA_VISIBLE_DEVICES $LD_LIBRARY_PATH"'
    assert output_of(runtime, show)[1] == [b" \n"]
    assert {"--nv", "--net"} & set(last_call(home)[0]) == {"--net"}
    found = output_of(runtime, show, host_network=True, gpu_route=gpu.NV)
    assert found[1] == [b"2 /.singularity.d/libs\n"]
    assert {"--nv", "--net"} & set(last_call(home)[0]) == {"--nv"}


def test_the_gpu_route_needs_a_device_and_a_container_that_starts(
    runtime, home, tmp_path, monkeypatch
):
    monkeypatch.setattr(gpu, "DEVICES", (str(tmp_path / "nvidiactl"),))
    assert [(each.absent, each.sees_gpu) for each in runtime.gpu_routes("low")] == [(True, False)]
    (tmp_path / "nvidiactl").touch()
    assert [(each.absent, each.sees_gpu) for each in runtime.gpu_routes("low")] == [(False, True)]
    (home / "refuse").touch()
    (route,) = runtime.gpu_routes("low")
    assert "not enabled" in route.fault
    assert not route.sees_gpu


def test_a_later_client_finds_and_stops_a_container(runtime):
    first = runtime.create(Spec(image="low", name="long", command=["sleep", "600"]))
    assert not first.state().started
    first.start()
    again = connect().find("long")
    assert again.state().running
    again.stop()
    assert (first.state().running, first.state().exit_code) == (False, 143)


def test_no_link_of_a_container_leads_to_the_hosts_files(runtime, tmp_path):
    (tmp_path / "secret").write_text("mine")
    source = tmp_path / "tree"
    source.mkdir()
    (source / "folder").symlink_to(tmp_path)
    (source / "file").symlink_to(tmp_path / "secret")
    (source / "plain").write_text("plain")
    spec = Spec(image="low", command=["true"], volumes={"/build": runtime.volumes.ensure("tree")})
    with runtime.temporary(spec) as container:
        container.put("/build", {"src": source})
        container.export("/build/src", tmp_path / "out")
        assert os.listdir(tmp_path / "out") == ["plain"]
        with pytest.raises(EngineError, match="leads out"):
            container.export("/build/src/folder", tmp_path / "out")
        with pytest.raises(EngineError, match="leads out"):
            container.put("/build", {"src/folder/secret": b"theirs"})
        container.put("/build", {"src/file": b"theirs"})
    assert (tmp_path / "secret").read_text() == "mine"


def test_an_archive_keeps_its_links_modes_and_times(runtime, tmp_path):
    with tarfile.open(tmp_path / "root.tar", "w") as archive:
        for name, kind, target in [
            ("./usr/bin", tarfile.DIRTYPE, ""),
            ("./bin", tarfile.SYMTYPE, "usr/bin"),
            ("./bin/tool", tarfile.REGTYPE, ""),
            ("./usr/bin/same", tarfile.LNKTYPE, "./usr/bin/tool"),
        ]:
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.mode, member.mtime = kind, target, 0o4755, EPOCH
            archive.addfile(member)
    build(runtime, "root", "FROM scratch\nADD root.tar /", **{"root.tar": tmp_path / "root.tar"})
    (tool,) = Path(runtime.endpoint).glob("layers/*/upper/usr/bin/tool")
    assert (tool.stat().st_mode & 0o7777, tool.stat().st_mtime) == (0o755, EPOCH)
    assert tool.samefile(tool.with_name("same"))


def test_a_failed_step_leaves_no_image(runtime):
    with pytest.raises(BuildError, match="exit 3 exited with 3"):
        build(runtime, "high", "FROM low\nRUN exit 3")
    assert [each.name for each in runtime.holdings()] == ["low"]


def test_what_is_in_use_stays_and_a_layer_goes_with_its_last_image(runtime):
    build(runtime, "middle", "FROM low\nCOPY data /opt/", **{"data/big": bytes(1_000_000)})
    build(runtime, "top", "FROM middle\nENV B=2")
    spec = Spec(image="top", command=["true"], read_only={"/v": runtime.volumes.ensure("v", "m")})
    with runtime.temporary(spec):
        _, volume, low, middle, top = runtime.holdings()
        assert [each.size > 1_000_000 for each in (low, middle, top)] == [False, True, False]
        assert [runtime.discard(each) for each in (volume, top, middle)] == [False] * 3
        assert runtime.volumes.mark("v") == "m"
    assert [runtime.discard(each) for each in (volume, top, middle)] == [True] * 3
    assert len(list(Path(runtime.endpoint).glob("layers/*"))) == 1


def test_instructions_are_read_as_docker_reads_them():
    text = '# note\nENV A="1;2" \\\n    B=""\nRUN ["a", "b c"]\n\nRUN [ -e x ] && \\\n  y'
    assert list(instructions(text)) == [
        ("ENV", ["A=1;2", "B="]),
        ("RUN", ["a", "b c"]),
        ("RUN", ["/bin/sh", "-c", "[ -e x ] &&   y"]),
    ]


@pytest.mark.parametrize(
    ("line", "folder", "name", "unlimited"),
    [
        ("0::/job/step", "", "memory.max", "max"),
        ("4:memory:/job/step", "memory", "memory.limit_in_bytes", str(2**63)),
    ],
)
def test_memory_is_the_limit_of_the_job(tmp_path, line, folder, name, unlimited):
    job = tmp_path / "sys/fs/cgroup" / folder / "job"
    for path, text in [
        (tmp_path / "proc/self/cgroup", f"3:cpu,cpuacct:/\n{line}"),
        (job / name, "123456"),
        (job / "step" / name, unlimited),
    ]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    assert limits.memory(tmp_path) == 123456
