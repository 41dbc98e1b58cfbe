import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.compat.resolve import resolve
from builder.errors import InputError
from builder.lock.job import local_version, must_configure, portable
from builder.lock.origins import origins_of
from builder.model.entry import Entry, GitSource, PathSource, UrlSource
from builder.recipes.recipe import recipe_for
from builder.toolchain import layers, scripts

EXAMPLES = sorted(Path(__file__).parents[3].glob("examples/*/matrix.yaml"))


def entry(**fields):
    typed = {"id": "x", "name": "x", "package": "ext", "torch": "2.11.0", "cuda": "13.0"}
    return resolve(Entry(**typed | {"python": "3.12", "arch": ("9.0+PTX",)} | fields))


def instructions(text):
    lines = text.replace("\\\n", "").splitlines()
    return [" ".join(line.split()) for line in lines if line and not line.startswith("#")]


def test_the_dockerfile_of_an_entry_with_no_base():
    assert instructions(layers.dockerfile(entry(), None))[:14] == [
        "FROM scratch",
        "LABEL torchbuild.owner=none",
        "ADD root.tar /",
        "COPY bootstrap.sh /",
        'RUN ["/bin/bash", "/bootstrap.sh"]',
        "COPY micromamba install-conda.sh /opt/",
        "COPY tools /packages/",
        "RUN sh /opt/install-conda.sh /opt/tools include",
        "COPY compilers /packages/",
        "RUN sh /opt/install-conda.sh /opt/toolchain",
        "COPY old_runtime /packages/",
        "RUN sh /opt/install-conda.sh /opt/old-runtime",
        "COPY python /packages/",
        "RUN sh /opt/install-conda.sh /opt/python",
    ]


def test_base_gcc_and_arch_list_show_in_the_dockerfile():
    base = "nvidia/cuda:13.0.0-devel-ubuntu24.04"
    lines = instructions(layers.dockerfile(entry(base=base, gcc="12"), None))
    assert lines[0] == f"FROM {base}"
    assert lines[-3].endswith("setup.layout base system 12")
    assert lines[-1] == 'ENV CUDA_HOME=/opt/cuda TORCH_CUDA_ARCH_LIST="9.0+PTX"'


NGC_ENVIRONMENT = {
    "LD_LIBRARY_PATH": "/usr/local/lib/python3.10/dist-packages/torch/lib:/usr/local/cuda/lib64",
    "PYTHONPATH": "/usr/local/lib/python3.10/dist-packages",
    "BASH_ENV": "/etc/bash.bashrc",
    "PIP_CONSTRAINT": "/etc/pip/constraint.txt",
    "PYTORCH_VERSION": "2.4.0a0+07cecf4",
    "PYTORCH_BUILD_VERSION": "2.4.0a0+07cecf4",
}


@pytest.mark.parametrize(
    ("clean", "libraries"),
    [(False, "/usr/local/nvidia/lib:/usr/local/nvidia/lib64"), (True, "/usr/local/nvidia/lib64")],
)
def test_nothing_leads_to_the_torch_of_a_base(clean, libraries):
    base = "nvcr.io/nvidia/pytorch:24.05-py3"
    environment = dict(NGC_ENVIRONMENT)
    for layer in layers.layers(entry(base=base), None, base, owner="none", clean=clean):
        for line in instructions(layer.text):
            if line.startswith("ENV "):
                environment.update(word.split("=", 1) for word in shlex.split(line)[1:])
    left = {name: environment[name] for name in NGC_ENVIRONMENT if environment[name]}
    assert left == {"LD_LIBRARY_PATH": libraries}


@pytest.mark.parametrize("image", [None, "debian:bookworm-slim"])
def test_an_entry_with_no_base_has_no_variable_to_reset(image):
    text = "".join(layer.text for layer in layers.layers(entry(), None, image, owner="none"))
    assert [name for name in NGC_ENVIRONMENT if name in text] == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ("conda", "conda", "bookworm")),
        ({"torch": "1.13.1", "cuda": "11.8"}, ("debian", "system", "bookworm")),
        ({"torch": "1.13.1", "cuda": "11.2"}, ("debian", "system", "bullseye")),
        ({"cuda": "none", "arch": ()}, ("none", "conda", "bookworm")),
    ],
)
def test_where_a_toolchain_comes_from(fields, expected):
    found = origins_of(entry(**fields))
    assert (found.cuda, found.gcc, found.suite) == expected


def test_a_cuda_that_no_source_offers_names_a_base():
    with pytest.raises(InputError, match=r"nvidia/cuda:11\.1"):
        origins_of(entry(torch="1.9.0", cuda="11.1"))


@pytest.mark.skipif(os.name == "nt", reason="needs bash")
@settings(max_examples=30)
@given(st.text(st.sampled_from(list("a '\"\\$`(){}%#;\n!é中")), max_size=12))
def test_a_value_reaches_the_build_as_it_was_typed(text):
    typed = entry(env={"VALUE": text})
    script = scripts.scripts(typed, recipe_for(typed))["environment.sh"]
    shown = subprocess.run(["bash", "-c", f'{script}printf %s "$VALUE"'], capture_output=True)
    assert shown.stdout.decode() == text
    assert layers.dockerfile(typed, None) == layers.dockerfile(entry(), None)


def test_local_versions_tell_variants_apart():
    assert local_version(entry(gcc="13")) == "torch2.11.0.cu130.sm90ptx.gcc13"
    assert local_version(entry(package="torch", cuda="none", gcc="12")) == "cpu.gcc12"


@pytest.mark.parametrize(
    "source",
    [
        PathSource(path=Path("/home/secret/ext")),
        UrlSource(url="https://files.example/ext.tar?token=secret", sha256="0" * 64),
        GitSource(url="/home/secret/ext", ref="v1"),
        GitSource(url="file:///home/secret/ext", ref="v1"),
        GitSource(url="https://me:secret@git.example/ext", ref="v1"),
    ],
)
def test_no_path_or_login_leaves_the_machine(source):
    assert "secret" not in portable(entry(source=source)).model_dump_json()


@pytest.mark.parametrize("file", [*EXAMPLES, EXAMPLES[0].parents[2] / "matrix.yaml"], ids=str)
def test_every_example_renders_with_no_engine(cli, file, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "unix:///nonexistent.sock")
    code, out, _ = cli("matrix", "render", "-f", file, "--json")
    assert code == 0
    for rendered in json.loads(out):
        assert instructions(rendered["files"]["Dockerfile"])[0].startswith("FROM ")
        assert "build.main" in rendered["files"]["build.sh"]


def test_the_plan_shows_known_fixes(cli):
    file = EXAMPLES[0].parents[1] / "torch14-cuda11/matrix.yaml"
    assert "cusparse-spmm" in cli("matrix", "list", "-f", file)[1]
    assert (
        "cusparse-spmm"
        in json.loads(cli("matrix", "list", "-f", file, "--json")[1])[0]["known_fixes"]
    )


@pytest.mark.parametrize("url", ["ssh://git@git.example/ext", "git.example:team/ext"])
def test_a_remote_repository_stays_reachable_from_the_recipe(url):
    assert portable(entry(source=GitSource(url=url, ref="v1"))).source.url == url


@pytest.mark.parametrize("env", [{"USE_CUDNN": "n"}, {"USE_CUDNN": ""}, {"NO_CUDNN": "1"}])
def test_configure_may_leave_out_a_cudnn_that_env_turns_off(env):
    entry = Entry(id="t", name="t", torch="1.2.0", cuda="10.0", cudnn="7")
    assert must_configure(entry) == ["cuda", "cudnn"]
    assert must_configure(entry.model_copy(update={"env": env})) == ["cuda"]
