import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.errors import InputError
from builder.matrix.load import load_matrix
from builder.matrix.select import select
from builder.matrix.shards import shard, split
from builder.model.entry import Entry

MATRIX = """
    build_by_default: [Plain]
    builds:
      - {name: kepler, torch: 1.13.1, python: [3.9, 3.10]}
      - {name: on-kepler, package: ext, torch: {build: kepler}}
      - {name: plain, package: ext, torch: 2.7.1}
"""


@pytest.fixture
def selected(write):
    def ids(*names, everything=False):
        matrix = load_matrix(write(MATRIX))
        return [entry.id for entry in select(matrix, names, everything=everything)]

    return ids


def test_no_names_means_the_default_or_everything(selected):
    assert selected() == ["plain-torch2.7.1"]
    assert len(selected(everything=True)) == 5


def test_names_ids_and_globs_select_once_each_in_order(selected):
    assert selected("plain-torch2.7.1", "KEPLER", "k*-py3.9") == [
        "kepler-torch1.13.1-py3.9",
        "kepler-torch1.13.1-py3.10",
        "plain-torch2.7.1",
    ]


def test_an_extension_brings_only_its_own_torch(selected):
    assert selected("on-*3.10") == ["kepler-torch1.13.1-py3.10", "on-kepler-torch1.13.1-py3.10"]


def test_every_name_must_match(selected):
    with pytest.raises(InputError, match="Did you mean 'kepler'"):
        selected("plain", "keplr")


@pytest.mark.parametrize("text", ["0/2", "3/2", "1/0", "2", "a/b", "-1/2", "1/2/3", ""])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(InputError, match="I/N"):
        shard([], text)


def test_a_torch_keeps_its_pythons_and_extensions(load):
    entries = load(MATRIX)
    assert [len(shard(entries, f"{index}/3")) for index in (1, 2, 3)] == [4, 1, 0]
    assert shard(entries, "999999999/999999999") == ()


def test_entries_that_share_objects_stay_together(load, build):
    entries = load(build(torch="[2.6, 2.7]", python="[3.9, 3.10]", arch="[[7.0], [8.0]]"))
    assert [{e.torch for e in part} for part in split(entries, 2)] == [{"2.6.0"}, {"2.7.0"}]
    assert all(len({(e.torch, e.arch) for e in part}) == 1 for part in split(entries, 4))


@pytest.mark.parametrize("count", [2, 3, 4, 6, 12, 24])
def test_shards_are_balanced(load, build, count):
    archs = "[[6.0], [7.0], [8.0], [9.0]]"
    entries = load(build(torch="[2.5, 2.6, 2.7]", python="[3.9, 3.10]", arch=archs))
    assert [len(part) for part in split(entries, count)] == [24 // count] * count


@st.composite
def matrices(draw):
    entries = []
    for number in range(draw(st.integers(0, 12))):
        torches = [None, *(entry.id for entry in entries if entry.builds_torch)]
        needs = draw(st.sampled_from(torches))
        package = "ext" if needs else draw(st.sampled_from(["torch", "ext"]))
        name, torch = draw(st.sampled_from("ab")), draw(st.sampled_from(["2.6.0", "2.7.0"]))
        entries.append(
            Entry(id=f"e{number}", name=name, package=package, torch=torch, torch_build=needs)
        )
    return entries


@given(matrices(), st.integers(1, 6), st.data())
def test_shards_hold_each_entry_once_with_its_torch_in_any_order(entries, count, data):
    shuffled = data.draw(st.permutations(entries))
    seen = []
    for text in (f"{index + 1}/{count}" for index in range(count)):
        part = shard(entries, text)
        ids = [entry.id for entry in part]
        assert all(e.torch_build in (None, *ids[:at]) for at, e in enumerate(part))
        assert {entry.id for entry in shard(shuffled, text)} == set(ids)
        seen += ids
    assert sorted(seen) == sorted(entry.id for entry in entries)
