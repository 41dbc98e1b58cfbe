"""Decides how many compilers may run at once, and checks the free disk space."""

import shutil
from pathlib import Path

from builder.errors import FREE_ROOM, DiskError, InputError
from builder.model.entry import Entry
from builder.model.events import Note, Notify, ignore
from builder.model.files import write_text
from builder.model.settings import settings
from builder.model.sizes import show_size
from builder.model.value import digest
from builder.pipeline.run import Options
from builder.recipes.packages import package_recipe
from builder.runtime.values import Description

GIB = 1 << 30
_MEMORY_PER_JOB = 3 * GIB
# Packages grow about threefold when they are unpacked, and a layer keeps the packed ones too.
_GROWTH = 4


def _jobs_file(entry: Entry, memory: int) -> Path:
    name = digest(entry.package, entry.torch, entry.cuda, memory)[:24]
    return settings().cache_dir / "jobs" / name


def memory_limit(options: Options, machine: Description) -> int:
    return min(options.memory or machine.memory, machine.memory)


def jobs_within(cpus: int, memory: int, project: str | None) -> int:
    """Return the number of the project's compilers that fit: by its own figure, or at 3 GB each."""
    recipe = package_recipe(project) if project else None
    each = (recipe.memory_per_job if recipe else None) or _MEMORY_PER_JOB
    # Rounded, since a machine reports a little less than its nominal memory.
    return min(cpus, max(1, round(memory / each)))


def fitting_jobs(options: Options, machine: Description, entry: Entry | None = None) -> int:
    """Return the number of compilers that the machine's cores and memory allow."""
    return jobs_within(
        machine.cpus, memory_limit(options, machine), entry.project if entry else None
    )


def job_count(entry: Entry, options: Options, machine: Description, notify: Notify = ignore) -> int:
    """Return the number of compilers to run: `--jobs`, else `MAX_JOBS`, else what fits.

    A lower number wins if an earlier build ran out of memory and had to fall back to it.
    """
    memory = memory_limit(options, machine)
    max_jobs = entry.env.get("MAX_JOBS")
    if max_jobs is not None and not (max_jobs.isascii() and max_jobs.isdigit() and int(max_jobs)):
        where = f"{entry.origin.at('env')}: {entry.name}:"
        raise InputError(f"{where} MAX_JOBS is {max_jobs!r}.", "Give a number above 0.")
    jobs = options.jobs or (int(max_jobs) if max_jobs else fitting_jobs(options, machine, entry))
    file = _jobs_file(entry, memory)
    remembered = file.read_text() if file.exists() else ""
    if not remembered.isdigit() or int(remembered) >= jobs:
        return jobs
    why = "more ran out of memory before. `torchbuild clean jobs` forgets that"
    notify(Note(text=f"Using {remembered} of {jobs} jobs, since {why}."))
    return int(remembered)


def remember_jobs(entry: Entry, memory: int, jobs: int) -> None:
    """Record the number of jobs that the entry fell back to under this memory limit."""
    write_text(_jobs_file(entry, memory), str(jobs))


def check_disk(
    entry: Entry, machine: Description, *, download: int, unpack: int, notify: Notify
) -> None:
    """Raise if the build cannot fit on disk, and warn if it may not.

    `download` and `unpack` are the sizes of compressed files, in bytes.
    """
    tree = 12 * GIB if entry.builds_torch else GIB // 2
    here = shutil.disk_usage(settings().cache_dir).free
    places = [(f"the download store in {settings().cache_dir}", here, download, download)]
    if machine.free_disk is not None:
        places.append(("the engine", machine.free_disk, unpack * 2, unpack * _GROWTH + tree))
    for place, free, least, likely in places:
        text = f"{entry.id} needs about {show_size(likely)} for {place}; {show_size(free)} is free."
        if free < least:
            raise DiskError(text, FREE_ROOM)
        if free < likely:
            notify(Note(text=text, warning=True))
