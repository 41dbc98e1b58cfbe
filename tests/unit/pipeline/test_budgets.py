import os

import pytest

from builder.errors import DiskError, InputError
from builder.model.entry import Entry
from builder.model.settings import settings
from builder.pipeline.budget import GIB, check_disk, job_count
from builder.pipeline.pruning import prune
from builder.pipeline.run import Options
from builder.runtime.values import Description

ENTRY = Entry(id="x", name="x", package="ext", torch="2.11.0")


def engine(cpus=2, gib=24, free=None):
    sizes = {"cpus": cpus, "memory": gib * GIB, "free_disk": free}
    return Description(endpoint="", version="", gpu_route=None, **sizes)


@pytest.mark.parametrize(("cpus", "gib", "jobs"), [(2, 24, 2), (64, 24, 8), (8, 1, 1)])
def test_jobs_follow_cores_and_memory(cpus, gib, jobs):
    assert job_count(ENTRY, Options(), engine(cpus, gib)) == jobs


def test_a_packages_own_need_of_memory_lowers_the_jobs():
    hungry = ENTRY.model_copy(update={"package": "Flash_Attn==2.8.3"})
    assert job_count(hungry, Options(), engine(64, 30)) == 4
    assert job_count(hungry, Options(jobs=9), engine(64, 30)) == 9
    silent = ENTRY.model_copy(update={"package": "torch-scatter"})
    assert job_count(silent, Options(), engine(64, 30)) == 10


def test_the_flag_comes_before_max_jobs():
    typed = ENTRY.model_copy(update={"env": {"MAX_JOBS": "5"}})
    assert job_count(typed, Options(), engine()) == 5
    assert job_count(typed, Options(jobs=3), engine()) == 3
    with pytest.raises(InputError, match="MAX_JOBS"):
        job_count(ENTRY.model_copy(update={"env": {"MAX_JOBS": "many"}}), Options(), engine())


def test_disk_is_refused_when_it_cannot_do_and_doubted_when_it_may_not():
    notes = []
    for free in (9 * GIB, 3 * GIB):
        check_disk(ENTRY, engine(free=free), download=0, unpack=GIB, notify=notes.append)
    assert [note.warning for note in notes] == [True]
    with pytest.raises(DiskError, match="torchbuild clean"):
        check_disk(ENTRY, engine(free=GIB), download=0, unpack=GIB, notify=notes.append)


def test_the_oldest_downloads_go_first_and_todays_stay(monkeypatch):
    oldest, old, today = (digit * 64 for digit in "123")
    for name, used in {oldest: (1, 1), old: (2, 2), today: None}.items():
        (settings().cache_dir / "files" / name).mkdir(parents=True)
        (settings().cache_dir / "files" / name / "file").write_bytes(bytes(1024))
        os.utime(settings().cache_dir / "files" / name, used)
    for cap, left in (("2K", {old, today}), ("0.5K", {today})):
        monkeypatch.setenv("TORCHBUILD_CACHE_SIZE", cap)
        prune()
        assert set(os.listdir(settings().cache_dir / "files")) == left


def test_a_distributions_packages_go_last_since_its_mirrors_drop_them(monkeypatch):
    files = settings().cache_dir / "files"
    for used, name in enumerate(["a.deb", "b.rpm", "c.whl"], 1):
        (folder := files / (str(used) * 64)).mkdir(parents=True)
        (folder / name).write_bytes(bytes(1024))
        os.utime(folder, (used, used))
    for cap, left in (("2K", ["a.deb", "b.rpm"]), ("1K", ["b.rpm"])):
        monkeypatch.setenv("TORCHBUILD_CACHE_SIZE", cap)
        prune()
        assert sorted(path.name for path in files.glob("*/*")) == left
