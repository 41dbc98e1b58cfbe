"""`torch: none`, `subdirectory`, `any_python`, the pin on torch and a switch, in real builds."""

import zipfile
from email import message_from_bytes

from tests.integration.driving import statuses

SETUP = """\
import os
from setuptools import Extension, setup

if not os.getenv("PLAIN_FORCE_BUILD", "FALSE") == "TRUE":
    raise SystemExit("This would download a wheel.")
module = Extension("plain._native", ["module.cpp", "../shared/answer.cpp"])
setup(name="plain", version="1", packages=["plain"], ext_modules=[module], install_requires="torch")
"""


def requirements(project):
    with zipfile.ZipFile(project.output("*.whl")) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith("/METADATA"))
        return message_from_bytes(wheel.read(name)).get_all("Requires-Dist", [])


def test_a_package_without_torch(locked_plain, torchbuild):
    locked_plain.add("torch: none", "test: python -c 'import plain' && ! python -c 'import torch'")
    torchbuild.build(locked_plain)
    assert locked_plain.output("*.whl").name.startswith("plain-1.0+cpu.gcc13-")
    assert requirements(locked_plain) == []


def test_a_project_in_a_subdirectory(locked_plain, torchbuild):
    tree = locked_plain.folder / "tree"
    (tree / "shared").mkdir(parents=True)
    (locked_plain.folder / "ext").rename(tree / "python")
    # The matrix's `defaults` name it.
    (locked_plain.folder / "ext").mkdir()
    (tree / "python/answer.cpp").rename(tree / "shared/answer.cpp")
    (tree / "python/setup.py").write_text(SETUP)
    (tree / "unlike-earlier-runs").write_text(str(tree))
    locked_plain.add(
        "source: ./tree",
        "subdirectory: python",
        "before_build: sed -i s/42/43/ shared/answer.cpp",
        "test: test -f ../shared/answer.cpp && python -c 'import plain; assert plain.answer == 43'",
    )
    assert statuses(torchbuild.build(locked_plain, "--rehearse")) == ["rehearsed"]
    assert statuses(torchbuild.build(locked_plain)) == ["built"]
    assert "set PLAIN_FORCE_BUILD=TRUE" in locked_plain.output("rehearsal.log").read_text()
    assert requirements(locked_plain) == ["torch==2.11.0"]
    shell = torchbuild.run("shell", "plain", "-c", "rebuild", cwd=locked_plain.folder)
    assert "torchbuild: wrote plain-1+" in shell.stdout


def test_two_pythons_share_the_objects_that_do_not_use_them(locked_plain, torchbuild):
    head = "#include <Python.h>\n"
    locked_plain.write("ext/shared.cpp", head + "int shared() { return 1; }\n")
    version = "#if PY_MINOR_VERSION == 13\n13\n#else\n12\n#endif\n"
    locked_plain.write("ext/answer.cpp", f"{head}int answer() {{ return\n{version}; }}\n")
    check = "import sys, plain; assert plain.answer == sys.version_info.minor"
    locked_plain.add("python: [3.12, 3.13]", "any_python: true", f"test: python -c '{check}'")
    torchbuild.build(locked_plain, "--no-cache")
    caches = [locked_plain.manifest(f"*py3.{minor}")["cache"] for minor in (12, 13)]
    assert sum(cache["misses"] for cache in caches) == 5
