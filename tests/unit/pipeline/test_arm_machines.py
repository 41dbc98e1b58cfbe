"""What a build says on an Arm machine."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from builder.commands.install.planning import _check_environment
from builder.errors import InputError, NoEmulationError
from builder.host import architecture
from tests.unit.fake_runtime import Exit


@pytest.fixture
def arm(engine, monkeypatch, tmp_path):
    """An Arm machine with its own engine. Returns its list of GPUs, which starts empty."""
    gpus, engine.emulated = [], True
    monkeypatch.setattr(architecture, "platform", SimpleNamespace(machine=lambda: "aarch64"))
    monkeypatch.setattr(architecture, "local_gpus", lambda: gpus)
    monkeypatch.setattr(architecture, "JETSON_RELEASE", tmp_path / "nv_tegra_release")
    return gpus


@pytest.mark.parametrize("engine_is_up", [True, False])
def test_one_with_a_gpu_is_refused_before_any_work(project, engine, arm, engine_is_up):
    arm.append("GH200")
    engine.up = engine_is_up
    with pytest.raises(InputError, match="does not build wheels for Arm yet"):
        project.build()
    assert not Path("matrix.lock").exists()


def test_a_jetson_is_known_without_nvidia_smi(arm):
    assert not architecture.is_arm_with_gpu()
    architecture.JETSON_RELEASE.touch()
    assert architecture.is_arm_with_gpu()


@pytest.mark.parametrize(
    ("gpus", "emulated", "mode"),
    [([], True, "auto"), (["GH200"], True, "off"), (["GH200"], False, "auto")],
)
def test_x86_wheels_still_build(project, engine, arm, gpus, emulated, mode):
    arm += gpus
    engine.emulated = emulated
    assert project.build(gpu=mode) == ["built"]


def test_install_says_that_arm_wheels_are_not_built():
    environment = SimpleNamespace(platform="linux-aarch64", interpreter="python")
    with pytest.raises(InputError, match="does not build wheels for Arm yet"):
        _check_environment(SimpleNamespace(environment=environment))


def test_a_base_that_cannot_run_points_to_emulation(project, engine, arm):
    project.define(a={"base": "ubuntu:22.04"})
    engine.script("base", ["exec sh failed: Exec format error", Exit(1)])
    with pytest.raises(NoEmulationError, match="qemu-user-static"):
        project.jobs()


def test_a_base_of_another_architecture_is_named(project, engine):
    project.define(a={"base": "debian:bookworm-slim"})
    engine.script("base", ["fact machine=aarch64", "fact glibc=2.36"])
    with pytest.raises(InputError, match=r"debian:\w+-slim is not an x86-64 image"):
        project.jobs()
