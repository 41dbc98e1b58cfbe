"""Makes everything that a compile starts from: downloads, the image, the wheels and the tree."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from builder.errors import BuildError
from builder.fetch.context import Context
from builder.fetch.parallel import at_once, in_parallel
from builder.guest.places import SITE
from builder.lock.job import Job
from builder.lock.tree import left_out, prepared_tree
from builder.model.events import Note, Stage
from builder.model.lock import SourceLock
from builder.pipeline import budget
from builder.pipeline.pruning import note_use
from builder.pipeline.stages.library_check import check_libraries, scan_image
from builder.pipeline.stages.switches import with_forced_build
from builder.pipeline.stages.verify import build_clean_image
from builder.pipeline.task import Task
from builder.sources.stored import fetch_source
from builder.toolchain import image, scripts, site

_INTERRUPTIONS = ("timeout", "disk-full", "engine-unavailable")


def can_continue(task: Task) -> bool:
    """Return whether the workspace holds a tree of this job that no shell has changed."""
    record = task.workspace.record
    return record.key == task.job.key and not record.touched and task.workspace.has_tree()


def open_workspace(task: Task) -> None:
    """Keep the last run's tree and log if the task can continue from them, or else discard them."""
    workspace, log, options = task.workspace, task.log, task.run.options
    if options.no_cache or not can_continue(task):
        workspace.discard()
    else:
        task.context.notify(Note(text="Continuing in the tree of the last run."))
        if left := workspace.container(rehearsal=True):
            left.remove()
        record = workspace.record
        interrupted = record.failure is None or record.failure.cause in _INTERRUPTIONS
        if interrupted and not options.trial and record.log == str(log.path.absolute()):
            log.resume()
        else:
            workspace.note(log_offset=0)
    workspace.note(log=str(log.path.absolute()))


def add_local_files(job: Job, context: Context) -> None:
    """Copy the user's own runfile and torch wheel into the store, if it has lost them."""
    if installer := job.lock.toolchain.installer:
        fetch_source(context, job.entry.cuda_installer, SourceLock(files=(installer,)))
    for wheel in job.lock.packages.wheels:
        if job.entry.torch_wheel and wheel.kind == "local" and not context.store.has(wheel):
            context.store.add_as(job.entry.torch_wheel, wheel)


def _fetch(task: Task, missing: list[image.Image], empty: list[site.Site]) -> None:
    """Check the disk space for the missing images and volumes, and get the lowest layer's files."""
    job, runtime, store = task.job, task.workspace.runtime, task.context.store
    wanted = [package for each in missing for package in each.layer.packages]
    wanted += [wheel for each in empty for wheel in each.wheels]
    sizes = store.sizes(wanted)
    budget.check_disk(
        job.entry,
        runtime.describe(),
        download=sum(sizes[each] for each in wanted if not store.path(each).exists()),
        unpack=sum(sizes[each] for each in wanted),
        notify=task.context.notify,
    )
    if any(each.kind in ("local", "url") for each in wanted):
        add_local_files(job, task.context)
    if any(each.layer.name in ("root", "system") for each in missing):
        image.fetch_base(runtime, task.context, job.lock.toolchain)
    store.fetch_all(missing[0].layer.packages if missing else ())


def _build_layers(task: Task, stack: list[image.Image]) -> None:
    workspace, runtime = task.workspace, task.workspace.runtime
    try:
        tag = image.build(runtime, task.context.store, stack, task.log.write)
    except BuildError:
        built = [each.tag for each in stack if runtime.images.exists(each.tag)]
        workspace.note(image=built[-1] if built else "", image_failed=True, mark="")
        raise
    workspace.note(image=tag, image_failed=False)


def _work_ahead(task: Task, missing: list[image.Image], empty: list[site.Site]) -> None:
    """Download the other files, and unpack the large wheels in the clean image, the quicker one.

    Nothing is logged. A layer or volume that fails here is tried again, and reported, in its turn.
    """
    runtime, store = task.workspace.runtime, task.context.store
    store.fetch_all(package for each in missing[1:] for package in each.layer.packages)
    store.fetch_all(wheel for each in empty for wheel in each.wheels)
    task.context.notify(Stage(name="image"))

    def unpack(tag: str, volume: site.Site) -> None:
        task.run.check_not_stopped()
        site.try_to_fill(runtime, store, tag, volume)

    if shared := [each for each in empty if each.wheels and each.path != str(SITE)]:
        task.run.check_not_stopped()
        with suppress(BuildError):
            in_parallel(partial(unpack, build_clean_image(task, lambda _: None)), shared)


def _build_image(task: Task, stack: list[image.Image], ahead: Callable[[], None]) -> None:
    """Build the images while `ahead` runs, fill the volumes, and check the CUDA libraries."""
    job, workspace, log, store = task.job, task.workspace, task.log, task.context.store
    runtime, tag = workspace.runtime, stack[-1].tag
    at_once(partial(_build_layers, task, stack), ahead)
    task.run.check_not_stopped()
    workspace.note(sites=site.fill(runtime, store, tag, job.lock, log.write))
    scan = partial(scan_image, runtime, tag, workspace.record.sites)
    check_libraries(job.entry, job.recipe.env | job.entry.env, scan, log.say, task.context.notify)


def prepare(task: Task) -> None:
    """Fetch, build the image, and upload the source unless the workspace has its tree already."""
    job, workspace, runtime = task.job, task.workspace, task.workspace.runtime
    stack = image.stack(runtime, job)
    note_use(runtime, [each.tag for each in stack])
    volumes = site.sites(runtime, task.context.store, job.lock)
    note_use(runtime, [each.volume for each in volumes])
    empty = [each for each in volumes if not site.is_filled(runtime, task.context.store, each)]
    missing = image.missing(runtime, stack)
    with task.clock.stage("fetch"):
        _fetch(task, missing, empty)
    with task.clock.stage("image"):
        _build_image(task, stack, partial(_work_ahead, task, missing, empty))
    if workspace.has_tree():
        # The entry's `test` is no part of the key, so it may have changed.
        script = scripts.scripts(job.entry, job.recipe)["verify.sh"]
        workspace.upload({"inputs/verify.sh": script.encode()})
        return
    with task.clock.stage("source"), prepared_tree(job, task.context) as tree:
        for line in left_out(job.entry):
            task.log.say(line)
        mark = secrets.token_hex(8)
        # An upload that was cut may have left the volume, with another mark.
        workspace.remove_tree()
        runtime.volumes.ensure(workspace.name, mark)
        files = scripts.inputs(with_forced_build(task, tree.path), tree.fixes)
        inputs = {f"inputs/{name}": content for name, content in files.items()}
        workspace.upload({"pristine": tree.path, **inputs})
        workspace.note(key=job.key, mark=mark)
