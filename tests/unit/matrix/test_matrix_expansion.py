import pytest

from builder.model.entry import DebianSource, Edit, GitSource, Overlay, PathSource, UrlSource

HASH = "ab" * 32
CUDA_118 = "nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04"
KEPLER = """
    defaults: {python: 3.12, gcc: 13, arch: 9.0, apt: [a]}
    builds:
      - {name: scatter, package: scatter, torch: {build: kepler}, %s}
      - {name: kepler, torch: v1.13.1, cuda: 11.8, cudnn: 8, gcc: 11, python: [3.9, 3.10],
         arch: 3.5, apt: [b], env: {USE_NCCL: 0}}
"""


def test_the_id_shows_the_typed_values(entry):
    typed = {"name": "Scatter", "torch": "2.11.0", "cuda": "13.0", "python": "3.12"}
    assert entry(**typed, arch="9.0+PTX").id == "scatter-torch2.11.0-cu13.0-py3.12-sm90ptx"
    assert entry(torch="2.7.1+cu118").id == "ext-torch2.7.1_cu118"


def test_a_longer_axis_renames_nothing(load, build):
    (alone,) = load(build(base=CUDA_118, gcc=11))
    bases = f"[{CUDA_118.replace('-cudnn8', '')}, {CUDA_118}]"
    ids = [entry.id for entry in load(build(base=bases, gcc="[10, 11]"))]
    assert alone.id in ids
    assert len(set(ids)) == 4


def test_long_arch_lists_get_short_distinct_ids(load, build):
    many = [f"{major}.{minor}" for major in range(3, 12) for minor in range(10)]
    first, second = load(build(arch=f"[[{';'.join(many)}], [{';'.join(many[:-1])}]]"))
    assert first.id != second.id
    assert len(first.id) < 60


def test_axes_multiply_and_exclude_subtracts(load, build):
    entries = load(
        build(
            python="[3.9, 3.10, py310]",
            cuda="[11.8, 12.6]",
            arch="[[7.0, 6.1], 8.0]",
            exclude="[{python: 3.9, cuda: cu126}, {cuda: [11.8, 13.0], arch: '6.1;7.0'}]",
        )
    )
    assert [entry.id.removeprefix("ext-torch2.7.1-") for entry in entries] == [
        "cu11.8-py3.9-sm80",
        "cu11.8-py3.10-sm80",
        "cu12.6-py3.10-sm61_70",
        "cu12.6-py3.10-sm80",
    ]


def test_a_cpu_entry_has_no_archs(load, build):
    entries = load(build(cuda="[none, 12.6]", arch="[[7.0], [8.0]]"))
    assert [(entry.cuda, len(entry.arch)) for entry in entries] == [
        ("none", 0),
        ("12.6", 1),
        ("12.6", 1),
    ]


def test_defaults_are_replaced_merged_or_dropped(load):
    first, second = load(f"""
        defaults: {{torch: 2.7.1, cuda: 12.6, gcc: 12, apt: [a], env: {{A: 1, B: 1}}}}
        builds:
          - {{name: one, apt: [b], env: {{B: 2}}, base: {CUDA_118}}}
          - {{name: two, gcc: null}}
    """)
    assert (first.apt, first.env, first.cuda) == (("b",), {"A": "1", "B": "2"}, "11.8")
    assert (second.gcc, second.env, second.cuda) == (None, {"A": "1", "B": "1"}, "12.6")
    assert (first.origin.line, first.origin.lines["gcc"], second.origin.lines["gcc"]) == (3, 1, 4)


def test_an_extension_follows_its_torch_and_comes_after_it(load):
    torch39, torch310, scatter39, scatter310 = load(KEPLER % "apt: [c]")
    assert [scatter39.torch_build, scatter310.torch_build] == [torch39.id, torch310.id]
    assert scatter310.id == "scatter-kepler-torch1.13.1-cu11.8-gcc11-py3.10-sm35"
    for key in ("torch", "cuda", "cudnn", "gcc", "python", "arch"):
        assert getattr(scatter310, key) == getattr(torch310, key)
    assert (scatter39.apt, scatter39.env) == (("b", "c"), {})


def test_an_extension_selects_a_python_and_replaces_the_archs(load):
    _, torch310, scatter = load(KEPLER % "python: 3.10, arch: 3.7")
    assert (scatter.torch_build, str(*scatter.arch)) == (torch310.id, "3.7")


def test_an_extension_cannot_have_a_python_that_its_torch_lacks(refusal):
    assert "its torch is not built with python 3.11" in refusal(KEPLER % "python: [3.9, 3.11]")


def test_a_torch_wheel_gives_its_versions(load, refusal, build, tmp_path):
    wheel = tmp_path / "torch-1.13.1%2Bcu117-cp39-cp39-linux_x86_64.whl"
    wheel.touch()
    (entry,) = load("defaults: {python: 3.12}\n" + build(torch=wheel.name))
    assert (entry.torch, entry.python, entry.torch_wheel) == ("1.13.1+cu117", "3.9", wheel)
    assert "wheel is for Python 3.9" in refusal(build(torch=wheel.name, python="3.12"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("{git: https://h/r.git, ref: 1.10}", GitSource(url="https://h/r.git", ref="1.10")),
        ("{git: git@h:o/r.git, ref: a/b}", GitSource(url="git@h:o/r.git", ref="a/b")),
        ("{git: ssh://git@h/r, ref: v1}", GitSource(url="ssh://git@h/r", ref="v1")),
        (f"{{url: http://h/a, sha256: {HASH.upper()}}}", UrlSource(url="http://h/a", sha256=HASH)),
        ("{debian: pytorch, suite: bookworm}", DebianSource(package="pytorch", suite="bookworm")),
    ],
)
def test_remote_sources(entry, typed, expected):
    assert entry(source=typed).source == expected


def test_the_rarer_forms(entry, tmp_path):
    (tmp_path / "cuda_10.0.130_410.48_linux").touch()
    found = entry(
        source="{git: ., ref: v1}",
        overlays="[{source: {debian: p, suite: s, part: debian}, subdir: ./a/, into: b\\c}]",
        patches="[{file: x.c, find: ' 1.10', replace: '', count: 2}]",
        cuda_installer="{path: cuda_10.0.130_410.48_linux}",
        known_fixes="{skip: [one]}",
        ignore_checks="[gcc-too-old]",
        requires="['numpy < 2']",
        test="pytest test/",
    )
    packaging = DebianSource(package="p", suite="s", part="debian")
    assert found.source == GitSource(url=str(tmp_path), ref="v1")
    assert found.overlays == (Overlay(source=packaging, subdir="a", into="b/c"),)
    assert found.patches == (Edit(file="x.c", find=" 1.10", replace="", count=2),)
    assert found.cuda_installer == PathSource(path=tmp_path / "cuda_10.0.130_410.48_linux")
    assert (found.cuda, found.known_fixes, found.skip_fixes) == ("10.0", True, ("one",))
    assert (found.ignore_checks, found.requires) == (("gcc-too-old",), ("numpy<2",))
    assert found.test == "pytest test/"
    assert entry(known_fixes="false").known_fixes is False
