"""Which files may be compiled without Python's headers, by this machine's g++."""

import shutil
import subprocess

import pytest

from builder.guest.machine_faults import is_machine_fault
from builder.guest.shim import any_python

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
CALL = ["-I/opt/python/include/python", "-c", "a.cpp", "-o", "a.o"]


def serves_every_python(folder, text, *flags):
    (folder / "a.cpp").write_text(f"#include <torch/python.h>\n{text}\n")
    arguments = any_python.without_python([*flags, *CALL], str(folder))
    if arguments is None:
        return False
    result = subprocess.run(["g++", *arguments], cwd=folder, capture_output=True)
    return result.returncode == 0 and any_python.is_free_of_python(folder / "a.o")


@pytest.mark.parametrize(
    "text", ["int PyramidPool() { return 1; }", "static_assert(sizeof(abs(1.0)) == 8);"]
)
def test_a_file_that_only_includes_the_headers_is_shared(tmp_path, text):
    assert serves_every_python(tmp_path, text, "-g")


@pytest.mark.parametrize(
    "text",
    [
        "void f() { Py_BEGIN_ALLOW_THREADS Py_END_ALLOW_THREADS }",
        "#if PY_VERSION_HEX >= 0x030d0000\n#endif",
        "#ifdef PY_MINOR_VERSION\n#endif",
        'extern "C" int Py_IsInitialized(); int f() { return Py_IsInitialized(); }',
        "// PYBIND11_MODULE",
    ],
)
@pytest.mark.parametrize("flags", [[], ["-flto"]])
def test_a_file_that_uses_python_in_any_way_is_not(tmp_path, text, flags):
    assert not serves_every_python(tmp_path, text, *flags)


@pytest.mark.parametrize(
    ("code", "said", "is_fault"),
    [
        (1, "error: 'PyLong_Type' was not declared", False),
        (1, "g++: fatal error: Killed signal terminated program cc1plus", True),
        (1, "error writing to a.s: No space left on device", True),
        (1, 'a.cpp:1: error: no PyErr_SetString\n    1 | PyErr_SetString(e, "Killed");', False),
        (255, "ptxas error : File uses too much global constant data", False),
        (137, "", True),
        (-9, "", True),
        (0, "warning: unused variable 'Killed'", False),
    ],
)
def test_the_machine_never_decides_which_headers_a_file_gets(code, said, is_fault):
    assert is_machine_fault(code, said) == is_fault


@pytest.mark.parametrize(
    ("body", "compiles"), [("return *strerror_r(1, 0, 0);", True), ("return isdigit(1);", False)]
)
def test_c_gets_the_declarations_that_it_would_have_had_or_fails(tmp_path, body, compiles):
    (tmp_path / "a.c").write_text(f"#include <Python.h>\nint f(void) {{ {body} }}\n")
    arguments = any_python.without_python([CALL[0], "-c", "a.c", "-o", "a.o"], str(tmp_path))
    result = subprocess.run(["gcc", *arguments], cwd=tmp_path, capture_output=True)
    assert (result.returncode == 0) == compiles
