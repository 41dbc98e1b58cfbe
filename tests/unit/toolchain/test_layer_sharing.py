"""Which layers and volumes of wheels are shared between entries, and what their tags follow."""

import io
import shutil
import tarfile

import pytest

from builder.errors import BuildError
from builder.fetch.store import Store
from builder.guest.places import SHARED_FOLDER_EXIT
from builder.model.installed import GUEST
from builder.model.settings import settings
from builder.toolchain import contexts, image, site
from tests.unit.fake_runtime import Exit, layer_of

CUDA = {"cuda": "12.6", "arch": ["8.6"], "gcc": "13", "python": "3.12"}


def tags(engine, job, **options):
    return {each.layer.name: each.tag for each in image.stack(engine, job, **options)}


def changed_layers(before, after):
    return [name for name, tag in after.items() if before.get(name) != tag]


def build(engine, job):
    """Build the job's image and volumes, and return the names of the layers that were built."""
    store, before = Store(settings().cache_dir), len(engine.images.built)
    tag = image.build(engine, store, image.stack(engine, job), print)
    site.fill(engine, store, tag, job.lock, print)
    return [layer_of(tag) for tag in engine.images.built[before:]]


@pytest.mark.parametrize(
    ("fields", "layers"),
    [
        ({"package": "other", "env": {"A": "1"}, "test": "true"}, []),
        ({"arch": ["9.0"]}, ["entry"]),
        ({"python": "3.11"}, ["python", "scripts", "entry"]),
        ({"gcc": "12"}, ["compilers", "old_runtime", "python", "scripts", "entry"]),
    ],
)
def test_entries_share_the_layers_below_their_first_difference(project, engine, fields, layers):
    project.define(a=CUDA, b=CUDA | fields)
    assert changed_layers(*(tags(engine, job) for job in project.jobs())) == layers


def test_the_clean_image_has_no_toolchain(project, engine):
    project.define(a=CUDA)
    (job,) = project.jobs()
    clean = tags(engine, job, clean=True)
    assert list(clean) == ["root", "tools", "python", "scripts"]
    assert changed_layers(tags(engine, job), clean) == ["python", "scripts"]


def test_a_changed_guest_file_changes_only_the_scripts_layer(
    project, engine, tmp_path, monkeypatch
):
    (job,) = project.jobs()
    before = tags(engine, job)
    guest = shutil.copytree(GUEST, tmp_path / "guest", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(contexts, "GUEST", guest)
    monkeypatch.setattr(image, "scripts_of", contexts.scripts_of.__wrapped__)
    assert tags(engine, job) == before
    (guest / "shim/main.py").write_text("changed")
    assert changed_layers(before, tags(engine, job)) == ["scripts"]


def test_only_the_layers_above_the_highest_one_that_exists_are_built(project, engine):
    (job,) = project.jobs()
    assert build(engine, job) == ["root", "tools", "compilers", "old-runtime", "python", "scripts"]
    assert build(engine, job) == []
    for name in ("root", "scripts"):
        del engine.images.all[tags(engine, job)[name]]
    assert build(engine, job) == ["scripts"]


def test_each_layer_gets_the_files_that_it_copies(project, engine):
    (job,) = project.jobs()
    build(engine, job)
    files = {name: engine.images.all[tag] for name, tag in tags(engine, job).items()}
    with tarfile.open(fileobj=io.BytesIO(files["root"]["root.tar"])) as root:
        assert {"./usr/bin/sh", "./packages/libc6-2.36.deb"} <= set(root.getnames())
    assert set(files["tools"]) == {"Dockerfile", "install-conda.sh", "micromamba"} | {
        "tools/explicit.txt"
    }
    (python,) = job.lock.toolchain.python
    assert f"file:///packages/{python.file}".encode() in files["python"]["python/explicit.txt"]
    assert f"python/{python.file}" in files["python"] and "guest/run.py" in files["scripts"]


def filled(engine):
    return [spec.command[3] for spec in engine.ran("unpack")]


def test_entries_with_other_requirements_unpack_only_the_small_wheels_again(project, engine):
    needs = ["nvidia-cublas-cu12"]
    project.define(a={"requires": needs}, b={"requires": [*needs, "nvidia-ml-py"]})
    for job in project.jobs() * 2:
        build(engine, job)
    assert filled(engine) == ["/opt/site-cuda", "/opt/site/torch", "/opt/site", "/opt/site"]


def test_a_wheel_that_writes_into_a_large_package_gets_a_copy_of_it(project, engine):
    engine.script("unpack", [], [], [Exit(SHARED_FOLDER_EXIT)])
    for run in ({}, {"no_cache": True}):
        assert project.build(**run) == ["built"]
    assert filled(engine) == ["/opt/site/torch", "/opt/site-cuda", "/opt/site", "/opt/site"]
    for spec in engine.ran("compile"):
        assert list(spec.read_only) == ["/opt/site-cuda", "/opt/site"]
        assert spec.read_only["/opt/site"] == engine.ran("unpack")[-1].volumes["/opt/site"]


def test_a_volume_that_was_not_filled_to_the_end_is_filled_again(project, engine):
    (job,) = project.jobs()
    engine.script("unpack", [], [], [lambda it: it.write("/opt/site/half", b""), Exit(1)])
    with pytest.raises(BuildError, match="did not unpack"):
        build(engine, job)
    build(engine, job)
    *_, failed, again = engine.ran("unpack")
    assert failed.volumes == again.volumes
    assert engine.volumes.all[again.volumes["/opt/site"]].files == {}


def test_large_wheels_are_unpacked_in_the_clean_image_and_the_rest_in_the_entrys(project, engine):
    project.define(a={"requires": ["nvidia-cublas-cu12"]})
    assert project.build() == ["built"]
    (job,) = project.jobs()
    clean, own = (image.stack(engine, job, clean=clean)[-1].tag for clean in (True, False))
    used = {spec.command[3]: spec.image for spec in engine.ran("unpack")}
    assert used == {"/opt/site-cuda": clean, "/opt/site/torch": clean, "/opt/site": own}


def test_a_volume_that_fails_ahead_of_its_turn_is_reported_once(project, engine):
    broken = ["bad zip", Exit(1)]
    engine.script("unpack", broken, [], broken)
    assert project.build() == ["image-failed"]
    assert project.log().count("bad zip") == 1


def test_a_base_image_is_pinned_and_built_on_under_a_tag_of_our_own(project, engine):
    project.define(a={"base": "ubuntu:22.04", "gcc": "11"})
    engine.script("base", ["fact machine=x86_64", "fact glibc=2.35", "fact gccs=12.1.0 11.4.0"])
    assert project.build() == ["built"]
    toolchain = project.manifest().lock.toolchain
    assert (toolchain.image, toolchain.gcc_from) == (f"ubuntu@sha256:{'5' * 64}", "system")
    assert engine.images.pulled == ["ubuntu:22.04"]
    root = engine.images.all[engine.images.built[0]]["Dockerfile"]
    assert root.startswith(b"FROM torchbuild-fake-base:5555")
    assert f"FROM ubuntu:22.04@sha256:{'5' * 64}" in (project.folder() / "Dockerfile").read_text()


def test_filling_one_volume_cannot_change_another_that_builds_share(project, engine):
    assert project.build() == ["built"]
    last = engine.ran("unpack")[-1]
    assert list(last.volumes) == ["/opt/site"] and "/opt/site/torch" in last.read_only
