"""Stand-ins for NVIDIA's runtime and hook show what reaches the engine. They run no kernel."""

import pytest


@pytest.fixture
def engine(private_engine, server):
    yield private_engine
    private_engine.restart()


@pytest.mark.parametrize("route", ["runtime", pytest.param("request", marks=pytest.mark.extended)])
def test_build_test_and_shell_containers_ask_for_the_gpus(route, engine, server, locked_plain):
    engine.restart(gpu=route)
    server.build(locked_plain, "--gpu", "off")
    assert engine.gpu_requests() == []

    assert "not run on a GPU" in server.build(locked_plain, "--gpu", "on").stderr
    assert "only verified" in locked_plain.log
    server.build(locked_plain, "--gpu", "on", "--no-cache")
    server.run("shell", "plain", "-c", "true", cwd=locked_plain.folder)
    asked = {" ".join(process["args"]): process["env"] for process in engine.gpu_requests()}
    for script in ("build.sh", "verify.sh", "shell.sh"):
        (variables,) = (asked[command] for command in asked if script in command)
        assert "NVIDIA_VISIBLE_DEVICES=all" in variables


def test_gpu_on_fails_before_any_work_without_a_route(server, plain):
    result = server.build(plain, "--gpu", "on", code=3)
    assert "NVIDIA Container Toolkit" in result.stderr
    assert not (plain.folder / "matrix.lock").exists()
