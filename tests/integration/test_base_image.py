"""A `base` from a local registry, laid out as NVIDIA's devel images are, with a real nvcc."""

import json
import re
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from docker.errors import ImageNotFound
from testcontainers.core.container import DockerContainer

from builder.fetch.context import Context
from builder.fetch.settings import apt
from builder.model.value import digest
from builder.solve.conda import packages as conda
from builder.wheels.inspection import inspect
from tests.integration.driving import git, oldest

LAY_OUT = """
set -e
{ echo @EXPLICIT; ls /packages/* | sed s,^,file://,; } >/tmp/list
/opt/micromamba create -yq --offline -r /tmp/mamba -p /tmp/cuda -f /tmp/list
home=/usr/local/cuda-13.0
mkdir -p $home/targets
cp -a /tmp/cuda/bin /tmp/cuda/nvvm $home
cp -a /tmp/cuda/targets/x86_64-linux $home/targets
rm -rf $home/targets/x86_64-linux/bin $home/targets/x86_64-linux/nvvm
ln -s targets/x86_64-linux/include $home/include
ln -s targets/x86_64-linux/lib $home/lib64
ln -s cuda-13.0 /usr/local/cuda
cat >$home/bin/nvcc.profile <<'PROFILE'
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/targets/x86_64-linux/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/targets/x86_64-linux/lib"
PROFILE
echo $home/lib64 >/etc/ld.so.conf.d/cuda.conf
echo "deb $MIRROR bookworm main" >/etc/apt/sources.list
rm -rf /tmp/* /opt/*
"""
SETUP = """
import os
import subprocess
from setuptools import Extension, setup

assert "dist-packages" not in os.environ.get("LD_LIBRARY_PATH", "")
subprocess.run("nvcc -c kernel.cu -o kernel.o -Xcompiler -fPIC".split(), check=True)
module = Extension(
    "plain._native", ["module.cpp", "answer.cpp"], extra_objects=["kernel.o"],
    libraries=["cudart"], library_dirs=["/opt/cuda/lib64"],
)
setup(name="plain", version="1.0", packages=["plain"], ext_modules=[module])
"""
PATCH = """\
--- a/answer.cpp
+++ b/answer.cpp
@@ -1 +1 @@
-int answer() { return 42; }
+int answer() { return 42 + 100; }
"""


@pytest.fixture(scope="module")
def base(registry, environment, bundled, tmp_path_factory):
    cache, packages = Path(environment["TORCHBUILD_CACHE_DIR"]), tmp_path_factory.mktemp("nvcc")
    context = Context.at(cache)
    solved = conda.solve(
        context, ["cuda-nvcc-impl", "cuda-cudart-dev", "cuda-version=13.0"], "2.28"
    )
    for path in context.store.fetch_all(each for each in solved if each.name.startswith("cuda-")):
        shutil.copy(path, packages)

    container = DockerContainer("unset").with_command("sleep 900").with_kwargs(network_mode="none")
    client = container.get_docker_client().client
    tools = client.images.list(f"torchbuild-{digest(str(cache))[:8]}-tools")
    container.image = oldest(tools)
    container.with_volume_mapping(str(packages), "/packages", "ro")
    container.with_env("MIRROR", apt.known_mirrors()[0].url)
    name = f"{registry}/nvidia/cuda:13.0.0-devel-debian12"
    with container:
        result = container.exec(["bash", "-c", LAY_OUT])
        assert result.exit_code == 0, result.output
        changes = ["ENV PATH=/usr/local/cuda/bin:/usr/bin:/bin:/usr/sbin:/sbin", "ENTRYPOINT false"]
        # As in NGC's PyTorch images.
        changes.append("ENV LD_LIBRARY_PATH=/usr/local/lib/python3.10/dist-packages/torch/lib")
        image = client.api.import_image_from_stream(
            container.get_wrapped_container().export(), repository=name, changes=changes
        )
        assert "error" not in image
    assert "errorDetail" not in client.images.push(name)
    client.images.remove(name)
    yield name
    with suppress(ImageNotFound):
        client.images.remove(name)


def on_base(project, base, gcc):
    matrix = (project.folder / "matrix.yaml").read_text()
    matrix = matrix.replace("cuda: none", f"base: {base}").replace("gcc: 13", f"gcc: {gcc}")
    project.write("matrix.yaml", matrix)
    project.add("arch: [8.6]")


def test_base_gcc_git_tag_and_patch_all_take_effect(base, plain, torchbuild):
    plain.write("ext/setup.py", SETUP)
    plain.write("ext/kernel.cu", "__global__ void clear(int* value) { *value = 0; }\n")
    repository = plain.folder / "ext"
    git(repository, "init")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "release")
    git(repository, "tag", "v1.0")
    plain.write("ext/module.cpp", "#error after the tag\n")
    git(repository, "commit", "-am", "later")
    plain.write("more.patch", PATCH)
    on_base(plain, base, 11)
    plain.add(
        "source: {git: ./ext, ref: v1.0}",
        "patches: [more.patch]",
        "test: python -c 'import plain; assert plain.answer == 142'",
    )
    torchbuild.build(plain)

    manifest = plain.manifest()
    assert manifest["checks"][-1]["status"] == "passed"
    assert re.fullmatch(r"127\S+/nvidia/cuda@sha256:\w{64}", manifest["lock"]["toolchain"]["image"])
    assert manifest["lock"]["toolchain"]["compilers"] == []
    assert f"FROM {base}@sha256:" in plain.output("Dockerfile").read_text()
    assert list(map(str, inspect(plain.output("*.whl")).cubin)) == ["8.6"]
    with zipfile.ZipFile(plain.output("*.whl")) as wheel:
        (module,) = (name for name in wheel.namelist() if "_native" in name)
        assert set(re.findall(rb"GCC: \(Debian (\d+)", wheel.read(module))) == {b"11"}
        # This torch supplies no CUDA runtime, so the wheel brings its own.
        assert any(name.startswith("plain.libs/libcudart") for name in wheel.namelist())


def test_a_missing_tag_is_named_and_not_retried(registry, plain, torchbuild):
    on_base(plain, f"{registry}/nvidia/cuda:13.0.9-devel-debian12", 12)
    result = torchbuild.build(plain, code=2)
    assert json.loads(result.stdout)["entries"][0]["cause"] == "image-not-found"
    assert "again" not in result.stderr


@pytest.mark.extended
def test_apptainer_pulls_a_base_and_its_bundle_builds_the_same_wheel_on_docker(
    base, cluster_user, torchbuild, plain, monkeypatch
):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        if name in torchbuild.environment:
            monkeypatch.setitem(cluster_user.environment, name, torchbuild.environment[name])
    mine = cluster_user.project("on-base")
    for project in (mine, plain):
        project.write("ext/setup.py", SETUP)
        project.write("ext/kernel.cu", "__global__ void clear(int* value) { *value = 0; }\n")
        on_base(project, base, 11)
    cluster_user.own(mine)
    cluster_user.build(mine)
    cluster_user.run("bundle", "base.tar", cwd=mine.folder)
    torchbuild.build(plain, "--bundle", mine.folder / "base.tar")
    assert mine.sha256 == plain.sha256
