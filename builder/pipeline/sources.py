"""A job's source tree, patched, on the host."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from builder.inputs.store import Store
from builder.inputs.tree import prepare_tree
from builder.model.events import ignore
from builder.toolchain.job import Job, all_patches


@contextmanager
def prepared_tree(job: Job, store: Store, *, quiet: bool = False) -> Iterator[Path]:
    with store.scratch() as folder:
        prepare_tree(
            store,
            job.entry,
            job.lock.source,
            job.lock.overlays,
            all_patches(job.entry, job.recipe),
            job.recipe.needs,
            folder / "tree",
            ignore if quiet else store.notify,
        )
        yield folder / "tree"
