"""Which of a log's alarming lines ended the build, if any did. The logs are model-composed."""

import io
import json

import pytest

from builder.logs.explain import explain_log, explain_stream

HANDLED = "\nDuring handling of the above exception, another exception occurred:\n\n"
OLD_GCC = "RuntimeError: GCC 9 or newer is required"
STOPPED = "ninja: build stopped: subcommand failed.\n"
NO_WHEEL = "urllib.error.HTTPError: HTTP Error 404: Not Found"


def explain(text):
    return explain_log(io.BytesIO(text.encode()), "log")


def traceback(exception, source="run()"):
    frame = f'  File "setup.py", line 9, in main\n    {source}\n'
    return f"Traceback (most recent call last):\n{frame}{exception}\n"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (traceback(NO_WHEEL) + HANDLED + traceback(OLD_GCC), "gcc-too-old"),
        (traceback(NO_WHEEL) + HANDLED + traceback("ValueError: no", "raise error"), "unknown"),
        (traceback(NO_WHEEL) + HANDLED + STOPPED, "unknown"),
        ("Guessing wheel URL: https://wheels.example/a.whl\n" + traceback(NO_WHEEL), "unknown"),
        (traceback(NO_WHEEL), "network"),
        (traceback(NO_WHEEL) + HANDLED + traceback("OSError: Failed to download a"), "network"),
        ("Killed\n" + STOPPED + traceback(NO_WHEEL) + HANDLED + STOPPED, "out-of-memory"),
        (
            traceback("ImportError: No module named 'fast'") + HANDLED + traceback("KeyError: 1"),
            "unknown",
        ),
        (
            traceback("ImportError: No module named 'torch'")
            + HANDLED
            + traceback("RuntimeError: Install it first", "raise RuntimeError(text)"),
            "python-dependency",
        ),
    ],
)
def test_a_caught_exception_counts_only_when_the_next_one_restates_it(log, cause):
    assert explain(log).cause == cause


@pytest.mark.parametrize(
    "quoted",
    [
        'k.cu(3): warning #177-D: unused\n    char *text = "CUDA error: out of memory";\n     ^\n',
        'k.cu(3): warning #177-D: unused\n    char *text = "CUDA error: out of memory";\n',
        'k.cc:3:1: warning: unused\nputs("error: No space left on device")\n~~~~^~~~\n',
        'k.cc:3:1: warning: unused\n    3 | puts("error: No space left on device");\n',
        'a.py:3: UserWarning: slow\n  log("RuntimeError: Not compiled with GPU support")\n',
        '  File "a.py", line 3, in f\n    check(ok, "error: CUDA out of memory")\n',
        '--> 12     fail("CUDA out of memory")\n    13     fail("No space left on device")\n',
    ],
)
def test_quoted_source_is_no_error(quoted):
    assert explain(quoted).line is None
    assert explain(quoted + "nvcc fatal   : Unknown arch name 'sm_1'\n").cause == (
        "arch-unsupported-by-cuda"
    )


@pytest.mark.parametrize("start", ["FAILED: k.o", "  ╰─> [3 lines of output]"])
def test_the_failed_step_outranks_what_came_before_it(start):
    probe = "/bin/sh: 1: nvcc: not found\n"
    assert explain(f"{probe}{start}\nk.cc:1:1: error: expected ';'\n").cause == "compile-error"
    assert explain(f"{probe}{start}\n{STOPPED}").cause == "cuda-not-found"


def test_the_first_failed_step_is_the_answer():
    log = "FAILED: a.o\na.cc:1:1: error: expected ';'\nFAILED: b.o\nKilled\n" + STOPPED
    assert explain(log).line == 2


def test_an_exception_outranks_an_error_that_stopped_nothing():
    error = "/usr/bin/ld: cannot find -laio\n"
    assert explain(error + traceback(OLD_GCC)).cause == "gcc-too-old"
    assert explain(error + STOPPED + traceback(OLD_GCC)).cause == "system-dependency"


def test_a_warning_that_working_builds_print_is_not_blamed():
    hint = "a.py:3: UserWarning: Error checking compiler version for cl: [WinError 2] Not found\n"
    assert explain(hint + "error: [WinError 2] Not found\n").cause == "unknown"
    assert explain(hint + STOPPED).cause == "unknown"


def test_numpys_complaint_counts_only_when_numpy_ends_the_build():
    complaint = traceback("AttributeError: _ARRAY_API not found")
    assert explain(complaint + traceback(OLD_GCC)).cause == "gcc-too-old"
    assert "numpy<2" in explain(complaint + traceback("RuntimeError: Numpy is not available")).fix


def test_a_known_error_is_found_after_thousands_of_vague_ones():
    log = "".join(f"error: sample {number} is odd\n" for number in range(20_000))
    assert explain(log + "Killed\n").cause == "out-of-memory"


def test_a_message_that_uv_wrapped_is_read_whole():
    log = "  [stderr]\n  OSError: CUDA_HOME environment\n  variable is not set.\n"
    assert explain(log).cause == "cuda-not-found"


@pytest.mark.parametrize(
    "log",
    [
        "Successfully built ops\n",
        "-- Not using cuDNN\nSuccessfully installed ops-1.0\n[notice] A new release is out\n",
        "error: [Errno 111] Connection refused\nInstalled 1 package in 2ms\n + ops==1.0\n",
        "ERROR: Failed building wheel for my_ops\nSuccessfully installed my-ops-1.0\n",
        "running bdist_wheel\nremoving build/bdist.linux-x86_64/wheel\n",
        "[1/2] Building CXX object a.o\n[2/2] Linking CXX shared library liba.so\n",
        "torchbuild: wrote ops-1.0.whl\ntorchbuild: verified ops-1.0.whl\n",
    ],
)
def test_a_success_has_no_cause(log):
    found = explain(log)
    assert (found.cause, found.line) == (None, None)


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("Successfully installed wheel-0.45\nBuilding wheel for ops: started\n", "unknown"),
        ("Successfully installed ops-1.0\n" + traceback(OLD_GCC), "gcc-too-old"),
        ("Killed\nSuccessfully built six\nFailed to build ops\n", "out-of-memory"),
        ("Killed\nFailed to build ops\nSuccessfully installed ops-tools-1.0\n", "out-of-memory"),
        ("FAILED: a.o\nKilled\n[2/2] Linking CXX shared library libb.so\n", "out-of-memory"),
    ],
)
def test_the_success_of_something_else_is_not_the_logs(log, cause):
    assert explain(log).cause == cause


def test_a_success_is_null_in_json_and_none_in_text(cli, tmp_path):
    log = tmp_path / "build.log"
    log.write_text("Successfully installed ops-1.0\n")
    code, out, _ = cli("explain", log, "--json")
    assert (code, json.loads(out)["cause"]) == (0, None)
    assert cli("explain", log)[1].startswith("Cause: none\n")


@pytest.mark.parametrize("log", ["Successfully installed a-1\n", "a.cc:1:1: error: expected ';'\n"])
def test_a_failed_build_of_ours_leaves_these_to_the_stage(log):
    assert explain_stream(io.BytesIO(log.encode()), "log").is_general


REFUSED = "urllib.error.URLError: <urlopen error [Errno 111] Connection refused>"
TWICE = "b.cpp:1: multiple definition of `{}'; build/temp.linux/a.o:a.cpp:1: first defined here\n"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (
            traceback(REFUSED) + "a.cpp:1:25: error: expected ';' before '}' token\n",
            "compile-error",
        ),
        (
            traceback(REFUSED) + "a.cpp:1:9: fatal error: got.h: No such file or directory\n",
            "network",
        ),
        (traceback(OLD_GCC) + "a.cpp:1:25: error: expected ';' before '}' token\n", "gcc-too-old"),
        (TWICE.format("answer()"), "compile-error"),
        (TWICE.format("cub::Debug()"), "unknown"),
        ("error: [Errno 2] No such file or directory: 'g++-4.9'\n", "compiler-not-found"),
    ],
)
def test_a_plain_error_is_blamed_only_where_nothing_else_accounts_for_it(log, cause):
    assert explain(log).cause == cause


@pytest.mark.parametrize(("name", "cause"), [("VERSION", "setup-error"), ("cuda_flags", "unknown")])
def test_an_unset_name_in_a_setup_script_is_its_fault_unless_a_toolkit_would_set_it(name, cause):
    log = f"  File \"<string>\", line 1, in <module>\nNameError: name '{name}' is not defined\n"
    assert explain(log).cause == cause


def test_the_try_before_an_imitated_gpu_is_not_the_failure():
    first = traceback("RuntimeError: Found no NVIDIA driver on your system.")
    again = "torchbuild: setup.py asks for a GPU and called no nvcc; again, with an imitated one\n"
    error = "a.cu:1:10: fatal error: THC/THC.h: No such file or directory\n"
    assert explain(first + again + error).cause == "torch-api-removed"
