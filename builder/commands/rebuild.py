"""`rebuild`: builds a wheel again from the recipe inside it, and compares the bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.errors import InputError
from builder.fetch.context import Context
from builder.lock.job import LOCAL, Job, portable_source, scripts_digest, skipped_submodules
from builder.lock.source import lock_source
from builder.matrix.vetting import vet
from builder.model.addresses import is_local
from builder.model.borrowed import installed_toolchain
from builder.model.credentials import HIDDEN
from builder.model.entry import DebianSource, GitSource, PathSource, Source
from builder.model.events import Notify
from builder.model.files import file_sha256
from builder.model.installed import version
from builder.model.lock import SourceLock
from builder.model.manifest import WheelRecipe
from builder.model.sizes import show_size
from builder.pipeline.run import Options, Run
from builder.pipeline.scheduling import build_all
from builder.recipes.recipe import recipe_for
from builder.wheels.compare import differences


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The result of a rebuild. `wheel` is the new one, or None if the build failed."""

    identical: bool
    differences: list[str]
    wheel: Path | None


def _is_local(source: Source | None) -> bool:
    if isinstance(source, GitSource):
        return is_local(source.url)
    return isinstance(source, PathSource)


def _describe(source: Source | None, lock: SourceLock) -> str:
    if _is_local(source):
        return "a local source, which --source supplies"
    if isinstance(source, GitSource):
        others = "".join(f"\n    and {each.url} at {each.commit}" for each in lock.submodules)
        return f"{source.url} at {lock.commit}{others}"
    origin = "Debian" if isinstance(source, DebianSource) else "your Python index"
    return ", ".join(
        each.location if each.kind == "url" else f"{each.file} from {origin}" for each in lock.files
    )


def preview(recipe: WheelRecipe) -> str:
    """Describe what a rebuild fetches and runs."""
    entry, lock = recipe.entry, recipe.lock
    lines = [f"{entry.id} fetches:"]
    for source, locked in zip(entry.sources, (lock.source, *lock.overlays), strict=False):
        lines.append(f"  {_describe(source, locked)}")
    if lock.toolchain.image:
        lines.append(f"  the image {lock.toolchain.image}")
    artifacts = [*installed_toolchain(entry, lock).artifacts(), *lock.packages.wheels]
    mirrors = {"debian": "Debian", "conda": "conda-forge", "pypi": "Python", "base": "image's"}
    for kind, name in mirrors.items():
        if sizes := [each.size for each in artifacts if each.kind == kind]:
            known = f" ({show_size(sum(sizes))})" if all(sizes) else ""
            lines.append(f"  {len(sizes)} packages from your {name} mirror{known}")
    lines += [f"  {each.location or each.file}" for each in artifacts if each.kind not in mirrors]
    lines.append(f"It applies {len(entry.patches)} patch(es) and runs the source's own build code")
    if entry.subdirectory:
        lines.append(f"  of its folder {entry.subdirectory!r}")
    lines += [f"  and {text!r}" for text in (entry.before_build, entry.test) if text]
    if hidden := [name for name, text in entry.env.items() if text == HIDDEN]:
        lines.append(f"  without the values of {', '.join(hidden)}, which the wheel does not hold,")
    lines.append("in a container with no network and none of your files.")
    if (recipe.scripts, recipe.torchbuild) != (scripts_digest(), version()):
        lines.append("Another version of torchbuild built it, so the bytes are likely to differ.")
    return "\n".join(lines)


def _supplied(
    source: Source | None,
    lock: SourceLock,
    paths: list[Path],
    context: Context,
    skipped: Sequence[str] = (),
) -> tuple[Source | None, SourceLock]:
    """Replace a local source by the next of `paths`, and return it with its lock.

    A path or a local address in a recipe is never opened, since anyone may have written it.
    """
    if not _is_local(source):
        return source, lock
    if not paths:
        raise InputError(
            "The wheel was built from a local source, which it knows by its hashes alone.",
            "Supply it with --source, and local overlays after it in the same way.",
        )
    path = paths.pop(0).absolute()
    if isinstance(source, GitSource):
        moved = source.model_copy(update={"url": str(path), "ref": lock.commit})
        return source.model_copy(update={"url": str(path)}), lock_source(context, moved, skipped)
    assert isinstance(source, PathSource)
    source = source.model_copy(update={"path": path})
    found = lock_source(context, source)
    renamed = found.files and lock.files and found.files[0].sha256 == lock.files[0].sha256
    return source, lock if renamed else found


def job_of(recipe: WheelRecipe, sources: Sequence[Path], context: Context) -> Job:
    """Validate a wheel's recipe, and make a job of it with the user's `--source` paths."""
    entry, lock = recipe.entry, recipe.lock
    vet(entry, lock)
    if len(entry.overlays) != len(lock.overlays):
        raise InputError("The recipe's lock does not fit its overlays.", "Get the wheel again.")
    paths = list(sources)
    for artifact in (*lock.toolchain.artifacts(), *lock.packages.wheels):
        if artifact.kind == "local":
            files = (path for path in paths if path.is_file())
            if path := next((p for p in files if file_sha256(p) == artifact.sha256), None):
                paths.remove(path)
                context.store.add_as(path, artifact)
            elif not context.store.has(artifact):
                problem = f"The wheel was built with {artifact.file} (SHA-256 {artifact.sha256})."
                raise InputError(problem, "Supply that file with --source.")
    skipped = skipped_submodules(entry, recipe_for(entry))
    source, source_lock = _supplied(entry.source, lock.source, paths, context, skipped)
    pairs = zip(entry.overlays, lock.overlays, strict=True)
    supplied = [(each, *_supplied(each.source, locked, paths, context)) for each, locked in pairs]
    if paths:
        raise InputError(f"The recipe has no use for {paths[0]}.", "Leave that --source out.")
    overlays = tuple(each.model_copy(update={"source": found}) for each, found, _ in supplied)
    own = {"source": source, "overlays": overlays, "torch_wheel": entry.torch_wheel and Path(LOCAL)}
    entry = entry.model_copy(update=own | {"cuda_installer": portable_source(entry.cuda_installer)})
    overlay_locks = tuple(locked for *_, locked in supplied)
    lock = lock.model_copy(update={"source": source_lock, "overlays": overlay_locks})
    return Job(entry, recipe_for(entry), lock)


def rebuild(
    wheel: Path, recipe: WheelRecipe, sources: Sequence[Path], options: Options, notify: Notify
) -> tuple[Comparison, int]:
    """Build the recipe again. Return the comparison with `wheel`, and the exit code."""
    with Run(options, notify) as run:
        job = job_of(recipe, sources, run.context())
        if wheel.resolve().parent == (options.out / job.entry.id).resolve():
            raise InputError(f"The rebuild would replace {wheel}.", "Choose another --out.")
        run.runtime()
        alone = job.entry.model_copy(update={"torch_build": None})
        (result,) = build_all(run, wheel, [alone], lambda *_: job)
    if result.wheel is None:
        return Comparison(identical=False, differences=[], wheel=None), result.exit_code
    found = differences(wheel, result.wheel)
    return Comparison(identical=not found, differences=found, wheel=result.wheel), 1 if found else 0
