"""Packing what entries fetch into a bundle, and loading it on a machine with no network."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from builder.commands.matrix_lock import Locks, refuse_the_impossible
from builder.commands.own_wheel import own_requirements, write_own_wheel
from builder.fetch.context import Context
from builder.lock import base, bundle
from builder.lock.job import Job
from builder.lock.lockfile import lock_text, parse_lock
from builder.lock.planning import load_plan
from builder.model.borrowed import installed_toolchain
from builder.model.events import Notify, Stage
from builder.model.files import write_text
from builder.model.lock import EntryLock, Lock
from builder.pipeline.run import Options, Run
from builder.pipeline.stages.prepare import add_local_files
from builder.solve.pypi import packages as pypi
from builder.sources.folder import own_outputs
from builder.sources.stored import fetch_source, stored_paths
from builder.toolchain import image

# The oldest C library for which all of torchbuild's own requirements publish wheels.
_SERVER_GLIBC = "2.28"


def _image_member(pinned: str) -> str:
    return f"images/{pinned.rpartition(':')[2]}.tar"


def _stored(job: Job, context: Context) -> Iterator[Path]:
    """Download all that the job fetches, and yield its paths in the store."""
    entry, lock = job.entry, job.lock
    add_local_files(job, context)
    toolchain = installed_toolchain(entry, lock)
    yield from context.store.fetch_all([*toolchain.artifacts(), *lock.packages.wheels])
    for source, locked in zip(entry.sources, (lock.source, *lock.overlays), strict=True):
        fetch_source(context, source, locked)
        yield from stored_paths(context, source, locked)


def make_bundle(
    target: Path,
    file: Path,
    names: Sequence[str] | None,
    notify: Notify,
    *,
    everything: bool,
    pythons: Sequence[str],
) -> list[str]:
    """Lock the selected entries, write their bundle to `target`, and return their ids.

    `pythons` are the versions that may run torchbuild on the server.
    """
    fix = "Name the bundle to write first, and the matrix with -f: `bundle offline.tar -f FILE`."
    own_outputs.refuse_to_replace(
        target, "a bundle", is_ours=own_outputs.is_bundle(target), fix=fix
    )
    plan = load_plan(file, names, everything=everything)
    refuse_the_impossible(plan.entries, notify)
    with Run(Options(), notify) as run, run.context().store.scratch() as scratch:
        context, locks = run.context(), Locks(run, plan, "update")
        store = context.store
        jobs = locks.lock_all(plan.entries)
        notify(Stage(name="fetch"))
        files = {bundle.LOCK: scratch / bundle.LOCK}
        write_text(files[bundle.LOCK], lock_text(Lock(entries={j.entry.id: j.lock for j in jobs})))
        for job in jobs:
            if pinned := job.lock.toolchain.image:
                image.fetch_base(run.runtime(), context, job.lock.toolchain)
                name = _image_member(pinned)
                if name not in files:
                    files[name] = scratch / name
                    run.runtime().images.save(base.local_name(run.runtime(), pinned), files[name])
            for path in _stored(job, context):
                files[f"store/{path.relative_to(store.root).as_posix()}"] = path
        wheels = [write_own_wheel(scratch)]
        for python in pythons:
            needed = pypi.resolve(context, own_requirements(), python, _SERVER_GLIBC)
            wheels += store.fetch_all(needed)
        notify(Stage(name="pack"))
        bundle.write_bundle(target, files | {f"torchbuild/{wheel.name}": wheel for wheel in wheels})
    return [entry.id for entry in plan.entries]


def load_bundle(path: Path, run: Run) -> dict[str, EntryLock]:
    """Copy a bundle's files into the store and its images into the engine, and return its locks."""
    run.notify(Stage(name=f"checking {path}"))
    store = run.context().store
    with bundle.open_bundle(path) as opened:
        locks = parse_lock(opened.open(bundle.LOCK).read(), f"{path}'s lock").entries
        for name in opened.files:
            if name.startswith("store/"):
                opened.extract(name, store.root / name.removeprefix("store/"))
        for pinned in {lock.toolchain.image or "" for lock in locks.values()}:
            if _image_member(pinned) in opened.files:
                name = base.local_name(run.runtime(), pinned)
                if not run.runtime().images.exists(name):
                    with store.scratch() as scratch:
                        opened.extract(_image_member(pinned), scratch / "image.tar")
                        run.runtime().images.load(scratch / "image.tar", name)
    return locks
