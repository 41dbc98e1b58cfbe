"""`matrix build --rehearse`, on the light toolchain."""

import json
import re
import shutil

import pytest

from tests.integration.driving import FIXTURES, statuses

CONTINUED = "Continuing in the tree of the last run."


def report(project, build=""):
    return json.loads(project.output("rehearsal.json", build).read_text())


def checks(project):
    return {check["name"]: check["detail"] for check in report(project)["checks"]}


def outputs(project):
    files = (path for path in project.folder.glob("dist/**/[!.]*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.stem != "rehearsal"}


def test_the_build_continues_from_a_rehearsal_and_outlives_the_next(plain, torchbuild):
    assert statuses(torchbuild.build(plain, "--rehearse", "--no-cache")) == ["rehearsed"]
    assert checks(plain)["sample"] == "1 of 2 files compile (1 C++)"
    assert re.match(r"roughly 1 min and 0\.\d GB with [12] at a time", checks(plain)["estimate"])
    assert outputs(plain) == {}

    shutil.rmtree(plain.folder / "dist")
    plain.write("ext/notes.txt", str(plain.folder))
    torchbuild.build(plain, "--rehearse")
    assert CONTINUED in torchbuild.build(plain).stderr
    assert plain.manifest()["key"] == report(plain)["key"]
    assert statuses(torchbuild.build(plain, "--rehearse")) == ["cached"]

    built = outputs(plain)
    for name in ("module", "answer"):
        plain.write(f"ext/{name}.cpp", "#include <absent.h>\n")
    assert statuses(torchbuild.build(plain, "--rehearse", code=1)) == ["failed"]
    assert "absent.h" in report(plain)["failure"]["text"]
    assert outputs(plain) == built


def test_a_file_of_an_optional_module_may_fail(plain, torchbuild):
    script = (plain.folder / "ext/setup.py").read_text()
    optional = 'ext_modules=[Extension("plain._extra", ["extra.c"], optional=True), '
    plain.write("ext/setup.py", script.replace("ext_modules=[", optional))
    plain.write("ext/extra.c", "#error Not here.\n")
    torchbuild.build(plain, "--rehearse")
    assert "1 more did not, which the package allows" in checks(plain)["sample"]


def test_a_computed_requirement_that_the_lock_lacks_is_found(plain, torchbuild):
    script = (plain.folder / "ext/setup.py").read_text()
    computed = 'version="1.0", install_requires=["".join(reversed("xis"))],'
    plain.write("ext/setup.py", script.replace('version="1.0",', computed))
    torchbuild.build(plain, "--rehearse", code=1)
    failure = report(plain)["failure"]
    assert failure["cause"] == "python-dependency" and "require six" in failure["text"]
    plain.add("requires: [six]")
    torchbuild.build(plain, "--rehearse")
    assert checks(plain)["requirements"] == "the lock has six"


@pytest.mark.parametrize(
    "generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.extended)]
)
def test_cmake_is_configured_and_generates_but_builds_nothing(plain, torchbuild, generator):
    (plain.folder / "ext/setup.py").unlink()
    shutil.copytree(FIXTURES / "generating", plain.folder / "ext", dirs_exist_ok=True)
    # No earlier wheel may fit.
    with (plain.folder / "ext/CMakeLists.txt").open("a") as lists:
        lists.write(f"# {plain.folder}\n")
    plain.add(f"env: {{CMAKE_GENERATOR: {generator}}}")
    torchbuild.build(plain, "--rehearse")
    assert checks(plain)["sample"] == "2 of 3 files compile (1 C, 1 C++)"
    assert "Linking" not in plain.output("rehearsal.log").read_text()
    result = torchbuild.build(plain)
    assert CONTINUED in result.stderr and statuses(result) == ["built"]
    assert "Generating generated.h" not in plain.log


def test_a_step_that_needs_the_real_module_does_not_fail_it(plain, torchbuild):
    loads = "import ctypes, glob; ctypes.CDLL(glob.glob('build/lib*/plain/*.so')[0])"
    script = (plain.folder / "ext/setup.py").read_text()
    plain.write(
        "ext/setup.py", f"{script}\nimport sys\nif 'bdist_wheel' in sys.argv:\n    {loads}\n"
    )
    assert statuses(torchbuild.build(plain, "--rehearse")) == ["rehearsed"]
