import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.guest import flags
from builder.guest.build import configure_summary
from builder.guest.build.main import list_that_torch_accepts, real_pass

SM61 = "-gencode=arch=compute_61,code=sm_61"


@pytest.mark.parametrize(
    "own",
    [
        ["-arch=sm_35"],
        ["-arch", "sm_35"],
        ["--gpu-architecture=compute_35", "--gpu-code", "sm_35"],
        ["-gencode", "arch=compute_35,code=sm_35"],
        ["--generate-code=arch=compute_35,code=[compute_35,sm_35]"],
        ["-arch=native"],
    ],
)
def test_every_spelling_of_an_arch_gives_way(own):
    words, foreign = flags.force_archs(["-c", *own, "a.cu"], ["6.1"])
    assert words == ["-c", "a.cu", SM61]
    assert foreign


def test_flags_that_agree_with_the_list_are_not_reported():
    assert flags.force_archs(["-c", "a.cu", SM61], ["6.1"]) == (["-c", "a.cu", SM61], [])


def test_ptx_and_special_archs():
    assert flags.gencodes(["2.1", "9.0a+PTX"]) == [
        "-gencode=arch=compute_20,code=sm_21",
        "-gencode=arch=compute_90a,code=sm_90a",
        "-gencode=arch=compute_90a,code=compute_90a",
    ]


@pytest.mark.parametrize("mode", ["-ptx", "-cubin", "-M", "--version"])
def test_modes_that_take_one_arch_keep_it(mode):
    assert flags.force_archs([mode, "-arch=sm_35"], ["6.1", "7.0"])[0] == [mode, "-arch=sm_35"]


def test_an_option_for_another_tool_is_left_alone():
    call = ["-c", "a.cu", "-Xcompiler", "-arch", "-Xcompiler", "-E"]
    assert flags.force_archs(call, ["6.1"])[0] == [*call, SM61]


def test_arch_flags_are_found_in_response_files(tmp_path):
    (tmp_path / "flags.rsp").write_text('-arch=sm_35 "-I/a b"')
    call = flags.plain_nvcc(["--options-file", str(tmp_path / "flags.rsp"), "-dc", "a.cu"])
    assert flags.force_archs(call, ["6.1"])[0] == ["-I/a b", "-c", "-rdc=true", "a.cu", SM61]


def test_calls_are_the_same_for_every_python():
    def call(version):
        compat = ["-B", "/opt/python/compiler_compat", "-Wl,--sysroot=/"]
        compat.append(f"-fdebug-prefix-map=/home/conda/feedstock_root/{version}/work=/usr/src")
        return flags.for_any_python([*compat, f"-I/opt/python/include/python{version}", "a.c"])

    assert call("3.7m") == call("3.12") == ["-I/opt/python/include/python", "a.c"]


@given(st.lists(st.sampled_from(["-O2", "-arch=sm_50", "-DX", "-Xptxas", "-v", SM61, "b.cu"])))
def test_forcing_twice_changes_nothing(words):
    once = flags.force_archs([*words, "-c"], ["7.0+PTX"])[0]
    assert flags.force_archs(once, ["7.0+PTX"]) == (once, [])


def test_torch_gets_the_nearest_archs_that_its_parser_names():
    parser = "supported_arches = ['3.5', '5.0', '8.6', '9.0', '9.0a',\n '10.0']"
    assert (
        list_that_torch_accepts(["3.0", "8.9+PTX", "9.0a", "10.0"], parser)
        == "3.5;8.6+PTX;9.0a;10.0"
    )


@pytest.mark.parametrize(
    ("feature", "line", "left_out"),
    [
        ("cuda", b"--   USE_CUDA              : OFF", True),
        ("cuda", b"--   USE_CUDA              : 1", False),
        ("cuda", b"--   USE_CUDA_STATIC : OFF", False),
        ("cudnn", b"--     USE_CUDNN           : 0", True),
        ("cudnn", b"-- Not using cuDNN", True),
    ],
)
def test_configure_summaries(feature, line, left_out):
    assert bool(configure_summary.left_out(line, [feature])) == left_out


def test_a_build_that_configures_without_cuda_stops_there(monkeypatch, tmp_path, capfd):
    monkeypatch.setattr("builder.guest.places.TREE", tmp_path)
    monkeypatch.setattr("builder.guest.build.main.RAW", tmp_path / "raw")
    monkeypatch.setattr(configure_summary, "_KEPT", tmp_path / "summary")
    command = ["sh", "-c", "echo '--   USE_CUDA : OFF'; exec sleep 600"]
    with pytest.raises(SystemExit):
        real_pass(command, {"must_configure": ["cuda"], "subdirectory": ""})
    assert "error: [built-without-cuda]" in capfd.readouterr().out


def machine_code(*targets):
    return [f"-gencode=arch=compute_{target},code=sm_{target}" for target in targets]


@pytest.mark.parametrize(
    ("own", "archs", "wanted"),
    [
        (["90", "90a"], ["9.0"], ["90", "90a"]),
        (["100", "120", "100a", "120a"], ["10.0", "12.0"], ["100", "100a", "120", "120a"]),
        (["90a"], ["8.0", "9.0"], ["80", "90a"]),
        (["100", "100f"], ["10.0"], ["100f"]),
        (["100a"], ["10.0f"], ["100f", "100a"]),
        (["90", "90a"], ["9.0a"], ["90a"]),
        (["90a", "100a"], ["8.6"], ["86"]),
    ],
)
def test_a_package_keeps_its_variant_of_a_listed_arch(own, archs, wanted):
    once = flags.force_archs(["-c", *machine_code(*own)], archs)[0]
    assert once == ["-c", *machine_code(*wanted)]
    assert flags.force_archs(once, archs) == (once, [])


def test_a_variant_leaves_the_ptx_plain_and_is_not_reported():
    wanted = [*machine_code("90a"), "-gencode=arch=compute_90,code=compute_90"]
    assert flags.force_archs(["-arch", "sm_90a"], ["9.0+PTX"]) == (wanted, [])
    assert flags.force_archs(wanted, ["9.0+PTX"]) == (wanted, [])
