"""The step that makes a compiled wheel travel."""

import zipfile
from email import message_from_bytes

import pytest
from elftools.elf.elffile import ELFFile
from packaging.utils import parse_wheel_filename

SETUP = """\
from setuptools import Extension, setup

module = Extension("plain._native", ["module.cpp", "answer.cpp"], extra_link_args={flags})
setup(name="plain", version="1.0", packages=["plain"], ext_modules=[module])
"""


@pytest.mark.parametrize("needed", [[], ["libm.so.6"]])
def test_a_module_that_does_not_link_libc_gets_a_manylinux_tag(locked_plain, torchbuild, needed):
    flags = ["-nostdlib", "-Wl,--no-as-needed", *(f"-l:{name}" for name in needed)]
    locked_plain.write("ext/setup.py", SETUP.format(flags=flags))
    # From Python 3.11 on, auditwheel reads the libc from the name of the module.
    locked_plain.add("python: 3.7")
    torchbuild.build(locked_plain)
    wheel = locked_plain.output("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        with archive.open(next(name for name in names if name.endswith(".so"))) as module:
            dynamic = ELFFile(module).get_section_by_name(".dynamic")
            assert [tag.needed for tag in dynamic.iter_tags("DT_NEEDED")] == needed
        info = archive.read(next(name for name in names if name.endswith("/WHEEL")))
    tags = parse_wheel_filename(wheel.name)[3]
    assert {tag.platform for tag in tags} == {"manylinux1_x86_64", "manylinux_2_5_x86_64"}
    assert {str(tag) for tag in tags} == set(message_from_bytes(info).get_all("Tag"))
