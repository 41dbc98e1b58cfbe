"""Renders the scripts of an entry, and the other files that its build container reads."""

import json
from collections.abc import Sequence

from builder.lock import job as jobs
from builder.model.addresses import is_local
from builder.model.entry import Diff, Entry, PathSource
from builder.model.installed import GUEST, SMOKE, shipped, version
from builder.model.lock import EntryLock, SourceLock
from builder.model.manifest import AppliedRecipe, WheelRecipe
from builder.model.value import digest
from builder.recipes.fixes import Fix
from builder.recipes.packages import package_recipe
from builder.recipes.recipe import Recipe
from builder.sources.folder.listing import file_hashes
from builder.toolchain.templates import templates


def scripts(entry: Entry, recipe: Recipe) -> dict[str, str]:
    """Render `environment.sh`, `build.sh` and `verify.sh`, by name."""
    package = package_recipe(entry.project)
    values = {
        "entry": entry,
        "imports_alone": package is None or package.imports_alone,
        "command": recipe.command,
        "environment": jobs.environment(entry, recipe),
        "must_configure": jobs.must_configure(entry),
        "patches": [
            patch.name if isinstance(patch, Diff) else patch.file
            for patch in jobs.all_patches(entry, recipe)
        ],
    }
    names = ("environment.sh", "build.sh", "verify.sh")
    return {name: templates().get_template(f"job/{name}.j2").render(values) for name in names}


def _without_local_urls(lock: SourceLock) -> SourceLock:
    submodules = tuple(
        module.model_copy(update={"url": jobs.LOCAL})
        if is_local(module.url) and not module.url.startswith(("./", "../"))
        else module
        for module in lock.submodules
    )
    return lock.model_copy(update={"submodules": submodules})


def _portable_lock(lock: EntryLock) -> EntryLock:
    """Return the lock as a wheel carries it, with nothing that follows from a local path."""
    return lock.model_copy(
        update={
            "source": _without_local_urls(lock.source),
            "overlays": tuple(map(_without_local_urls, lock.overlays)),
            # These digests only tell when to lock again, and can follow from a path.
            "source_inputs": digest(),
            "packages": lock.packages.model_copy(update={"declared_by": ""}),
        }
    )


def _applied(recipe: Recipe, fixes: Sequence[Fix]) -> AppliedRecipe:
    return AppliedRecipe(
        fixes={fix.name: digest(fix.patches, fix.switches, fix.skip_submodules) for fix in fixes},
        env=recipe.env,
        requires=recipe.requires,
        apt=recipe.apt,
        conda=recipe.conda,
        command=recipe.command,
        batch=recipe.batch,
        any_python=recipe.any_python,
    )


def inputs(job: jobs.Job, fixes: Sequence[Fix]) -> dict[str, bytes]:
    """Return the files of /build/inputs. `fixes` are the known fixes that were applied."""
    from builder.wheels.sbom import sbom

    source = job.entry.source
    carried = WheelRecipe(
        entry=jobs.portable(job.entry),
        lock=_portable_lock(job.lock),
        files=file_hashes(source)
        if isinstance(source, PathSource) and source.path.is_dir()
        else {},
        scripts=jobs.scripts_digest(),
        torchbuild=version(),
        applied=_applied(job.recipe, fixes),
    )
    texts = scripts(job.entry, job.recipe) | {
        "settings.json": json.dumps(job.settings),
        "recipe.json": carried.model_dump_json(),
        # Only the finished wheel knows its version.
        "sbom.json": sbom(carried, "WHEELVERSION"),
    }
    shell = sorted(shipped("templates").glob("job/shell*.sh"))
    files = (SMOKE, GUEST / "verify/try_torch.py", *shell)
    copied = {path.name: path.read_bytes() for path in files}
    return {name: text.encode() for name, text in texts.items()} | copied
