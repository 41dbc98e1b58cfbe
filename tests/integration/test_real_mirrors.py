"""The solvers against this site's own mirrors. Only small files are downloaded."""

import pytest

from builder.fetch.context import Context
from builder.fetch.settings import apt
from builder.solve.conda import packages as conda
from builder.solve.debian import host_apt
from builder.solve.debian import packages as debian
from builder.solve.pypi import packages as pypi


@pytest.fixture
def context(tmp_path):
    return Context.at(tmp_path)


def fetch_smallest(context, artifacts):
    smallest = min(artifacts, key=lambda artifact: artifact.size or float("inf"))
    return context.store.fetch(smallest).stat().st_size


def test_conda_forge_has_a_cuda_compiler(context):
    artifacts = conda.solve(context, ["cuda-nvcc-tools", "cuda-version=13.0"], "2.36")
    versions = {artifact.name: artifact.version for artifact in artifacts}
    assert versions["cuda-nvcc-tools"].startswith("13.0.")
    assert fetch_smallest(context, artifacts)


def test_the_index_has_torch_and_an_sdist(context):
    wheels = {each.name: each for each in pypi.resolve(context, ["torch==2.11.0"], "3.12", "2.36")}
    assert wheels["torch"].file == "torch-2.11.0-cp312-cp312-manylinux_2_28_x86_64.whl"
    assert "triton" not in wheels
    assert fetch_smallest(context, wheels.values())
    assert fetch_smallest(context, [pypi.find_sdist(context, "torch-scatter==2.1.2")])


def test_debian_has_a_root_and_non_free(context):
    if not (host_apt.is_installed() and apt.keyring() and apt.known_mirrors()):
        pytest.skip("needs apt, Debian's keyring and a Debian mirror")
    root = debian.resolve_root(context, "bookworm")
    assert {"dpkg", "apt", "usr-is-merged"} <= {artifact.name for artifact in root}
    assert debian.offers(context, "bookworm", "nvidia-cuda-toolkit")
    assert fetch_smallest(context, root)
