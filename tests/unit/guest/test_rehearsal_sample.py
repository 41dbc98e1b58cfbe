"""What a rehearsal reads from a configured build, and what it chooses to compile."""

from pathlib import Path

import pytest

from builder.guest.build import configure_summary
from builder.guest.rehearse import cmake_steps, estimate, sampling


def command(library, source, compiler="/opt/shims/g++"):
    output = f"CMakeFiles/{library}.dir/{source}.o"
    return f"{compiler} -DNAME='a b' -MD -MT {output} -MF {output}.d -o {output} -c {source}"


def test_compiles_are_found_among_other_commands(tmp_path):
    lines = [
        "cd /src && /opt/python/bin/python -c 'import generator'",
        "cd sub && /usr/bin/ccache " + command("core", "a.c", "/opt/shims/gcc"),
        command("gpu", "b.cpp", "/opt/cuda/bin/nvcc") + " && /opt/cuda/bin/nvcc -M b.cpp -o b.d",
        ": && /opt/shims/g++ -shared -o libcore.so CMakeFiles/core.dir/a.c.o && :",
        "echo it's -c not a command",
    ]
    calls = sampling.calls_in(lines, tmp_path, {})
    assert [(call.library, call.language, call.source) for call in calls] == [
        ("core", "C", tmp_path / "sub/a.c"),
        ("gpu", "CUDA", tmp_path / "b.cpp"),
    ]
    moved = calls[0].writing_to(Path("/scratch/0.o"))
    assert moved[:2] == ["/opt/shims/gcc", "-DNAME=a b"]
    assert moved[-4:] == ["-o", "/scratch/0.o", "-MF", "/scratch/0.o.d"]


def test_a_script_of_findcuda_counts_as_a_compile(tmp_path):
    (tmp_path / "k.cmake").write_text('set(source_file "/src/k.cu") # path\n')
    line = "cmake -D generated_file:STRING=/b/CMakeFiles/gpu.dir/k.cu.o -P k.cmake"
    (call,) = sampling.calls_in([line], tmp_path, {})
    assert (call.library, call.language, call.source) == ("gpu", "CUDA", Path("/src/k.cu"))
    assert "generated_file:STRING=/scratch/0.o" in call.writing_to(Path("/scratch/0.o"))


def chosen(folder, files):
    """`files` maps `library/name` to its text, or to None for a file yet to be generated."""
    lines = []
    for path, text in files.items():
        library, name = path.split("/")
        lines.append(command(library, name))
        if text is not None:
            (folder / name).write_text(text)
    return {call.source.name for call in sampling.choose(sampling.calls_in(lines, folder, {}))}


def test_the_smallest_real_file_of_each_kind_is_chosen(tmp_path):
    files = {
        "core/stub.cpp": "",
        "core/small.cpp": " " * 3000,
        "core/repeats.cpp": "AT_FORALL_SCALAR_TYPES(SORT)" + " " * 2100,
        "core/large.cpp": " " * 9000,
        "core/later.cpp": None,
        "core/plain.c": "",
        "proto/generated.cc": None,
    }
    assert chosen(tmp_path, files) == {"small.cpp", "plain.c", "generated.cc"}


def test_a_file_that_includes_each_nvidia_library_is_chosen(tmp_path):
    files = {
        "gpu/small.cu": " " * 3000,
        "gpu/collective.cu": "#include <nccl.h>\n" + " " * 9000,
        "gpu/sort.cu": "#include <thrust/sort.h>\n" + " " * 9000,
        "gpu/other.cu": "#include <thruster.h>\n" + " " * 5000,
    }
    assert chosen(tmp_path, files) == {"collective.cu", "sort.cu"}


def test_many_libraries_do_not_crowd_out_a_language(tmp_path):
    files = {f"lib{n}/{n}-{m}.c": "" for n in range(60) for m in range(2)} | {"gpu/only.cu": ""}
    names = chosen(tmp_path, files)
    assert "only.cu" in names and len(names) < 30


NINJA = """\
build lib/libcore.so: CXX_SHARED_LIBRARY_LINKER__core_Release core.o || lib/libbase.a
build lib/libbase.a: CXX_STATIC_LIBRARY_LINKER__base_Release base.o
build bin/tool: CXX_EXECUTABLE_LINKER__tool_Release tool.o | lib/libbase.a
build made$ up.h: CUSTOM_COMMAND made.in || bin/tool lib/libcore.so
  COMMAND = bin/tool
build kernel.cu.o: CUSTOM_COMMAND kernel.cu
build order: phony || made$ up.h kernel.cu.o lib/libcore.so
build my$ bind.o: CXX_COMPILER__bind_Release bind.cpp || order
"""


def test_generators_wait_for_their_tools_and_not_for_libraries():
    before = NINJA.splitlines()
    after = cmake_steps.with_generators_goal(NINJA, ["my bind.o"]).splitlines()
    assert [line for line in after if line not in before] == [
        "build made$ up.h: CUSTOM_COMMAND made.in || bin/tool",
        "build order: phony || made$ up.h",
        f"build {cmake_steps.GOAL}: phony bind.cpp order",
    ]


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setattr(configure_summary, "_KEPT", tmp_path / "summary")
    return configure_summary


def test_the_latest_summary_names_what_configure_turned_off(summary):
    lines = [
        "USE_CUDA : OFF",
        "USE_NCCL  : OFF",
        "USE_MPI : OFF",
        "  USE_CUDA   : 1",
        "BLAS : open",
    ]
    for line in lines:
        summary.keep(f"--   {line}\n".encode())
    assert summary.switches() == {"USE_CUDA": True, "USE_NCCL": False, "USE_MPI": False}
    asked = {"USE_CUDA": "1", "USE_NCCL": "on", "USE_MPI": "0"}
    assert summary.turned_off(summary.switches(), asked) == ["USE_NCCL"]


def test_only_a_feature_that_was_asked_for_is_missed(summary):
    line = b"--     USE_CUDNN           : OFF\n"
    assert summary.left_out(line, ["cuda"]) is None
    assert summary.left_out(line, ["cuda", "cudnn"])[0] == "cudnn-not-found"


def test_the_estimate_weighs_each_language_by_its_files(tmp_path):
    lines = [command("ext", f"k{n:02}.cu", "/opt/cuda/bin/nvcc") for n in range(60)]
    calls = sampling.calls_in(
        [*lines, command("ext", "a.cpp"), command("ext", "b.cpp")], tmp_path, {}
    )
    first, second = estimate.typical(calls[::-1])
    assert (first.source.name, second.source.name) == ("k20.cu", "k40.cu")
    assert (len(estimate.typical(calls[:10])), estimate.typical(calls[:9])) == (1, [])
    measured = [(first, 60, 2e9), (second, 180, 3e9), (calls[-1], 120, 1e9)]
    trials = [estimate.Trial(call, None, seconds, memory) for call, seconds, memory in measured]
    assert estimate.describe(trials, calls, 4) == (
        "roughly 31 min and 12.0 GB with 4 at a time; a compiler took up to 3.0 GB"
    )
