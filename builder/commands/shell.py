"""`shell`: enters an entry's tree, with the environment of its compile."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from builder.commands.matrix_edit import UnsafeEditError, adding_patch
from builder.commands.matrix_lock import Locks, against
from builder.errors import BuildError, InputError
from builder.fetch.context import Context
from builder.lock.job import Job
from builder.lock.planning import Plan, load_plan
from builder.logs.explain import failed_command
from builder.matrix.load import load_matrix
from builder.matrix.select import select
from builder.model.entry import Patch
from builder.model.events import Note, Notify, Stage
from builder.model.files import write_text
from builder.model.manifest import WheelRecipe
from builder.model.settings import settings
from builder.pipeline import budget, outputs
from builder.pipeline.clock import Clock
from builder.pipeline.log import Log
from builder.pipeline.run import Run
from builder.pipeline.stages.compile import build_spec
from builder.pipeline.stages.prepare import prepare
from builder.pipeline.task import Task
from builder.pipeline.workspace import Record, Workspace, workspaces
from builder.runtime.protocol import Container
from builder.runtime.values import Spec
from builder.sources.patches import diff_trees

_HELP = """\
  git diff           show your edits
  rebuild            run the build again, here
  save-patch NAME    keep your edits as patches/NAME.patch
  exit               leave; the tree is kept"""

Ask = Callable[[str], bool]
"""Puts a question to the user, and returns whether the answer is yes."""


@dataclass(frozen=True, kw_only=True)
class _SavedPatch:
    """A patch that `save-patch` made, as it was written beside the matrix file."""

    path: Path
    base: tuple[Patch, ...] | None
    """The build's patches that the tree already had, if they are known."""
    is_last: bool
    """Each patch holds all edits up to its moment, so only the last one belongs in the build."""

    @property
    def relative(self) -> str:
        return f"patches/{self.path.name}"


def _last_failed(run: Run, file: Path | None) -> Workspace:
    """Find the latest failed build. Without -f, this folder's matrix comes before others."""
    failed = [each for each in workspaces(run.runtime()) if each.record.failure]
    here = [each for each in failed if each.matrix == str((file or Path("matrix.yaml")).resolve())]
    if not (found := here or ([] if file else failed)):
        fix = "Name an entry to enter: `torchbuild matrix list` shows their ids."
        raise InputError("There is no failed build to enter.", fix)
    return found[0]


def _named(run: Run, given: Path | None, name: str) -> Workspace:
    """Find the one entry that `name` selects, preferring one that failed.

    Without -f, an id that this folder's matrix lacks can be that of any failed build.
    """
    try:
        return _in_matrix(run, given or Path("matrix.yaml"), name)
    except InputError:
        elsewhere = [] if given else workspaces(run.runtime())
        if found := next((it for it in elsewhere if it.id == name and it.record.failure), None):
            return found
        raise


def _in_matrix(run: Run, file: Path, name: str) -> Workspace:
    entries = select(load_matrix(file), [name], everything=True)
    needed = {entry.torch_build for entry in entries}
    matrix = str(file.resolve())
    found = [Workspace(run.runtime(), matrix, each.id) for each in entries if each.id not in needed]
    failed = [each for each in found if each.record.failure]
    if len(failed or found) > 1:
        ids = "\n  ".join(each.id for each in (failed or found)[:20])
        raise InputError(f"{name} stands for several entries. Name one:", ids)
    return (failed or found)[0]


def _job(run: Run, plan: Plan, context: Context) -> Job:
    """Lock the plan's last entry, with the wheel of its own torch if it has one."""
    locks = Locks(run, plan, "update")
    *torch, job = (locks.job(entry, context) for entry in plan.entries)
    if not torch:
        return job
    folder = outputs.kept_folder(torch[0].key)
    manifest = outputs.finished(folder, torch[0].key)
    if manifest is None or manifest.wheel is None or manifest.status == "failed":
        fix = f"Run `torchbuild matrix build {torch[0].entry.id}` first."
        raise InputError(f"The torch of {job.entry.id} has not been built.", fix)
    return against(job, folder / manifest.wheel.file)


def _make_ready(run: Run, workspace: Workspace) -> None:
    """Prepare the image and the tree. A failed build stays as it was, whatever the matrix says."""
    record = workspace.record
    usable = record.image and workspace.runtime.images.exists(record.image)
    if record.failure and usable and (workspace.has_tree() or record.image_failed):
        return
    context = run.context(workspace.id)
    job = _job(run, load_plan(Path(workspace.matrix), [workspace.id]), context)
    if record.key != job.key or not workspace.has_tree():
        workspace.discard()
    with context.store.scratch() as scratch:
        log = Log(scratch / "build.log", context.notify)
        clock = Clock(lambda name: context.notify(Stage(name=name)))
        try:
            prepare(Task(run, job, workspace, context, log, clock))
        except BuildError as error:
            if not workspace.record.image:
                raise
            workspace.note(failure=log.diagnose(), log="")
            context.notify(Note(text=error.message, warning=True))
        finally:
            log.close()


def greeting(record: Record) -> str:
    """Return the text shown on entering: the last failure, and the shell's commands."""
    lines = [f"{record.id} has not been built."]
    if failure := record.failure:
        lines = [f"{record.id} failed ({failure.cause}):", f"  {failure.text}", f"  {failure.fix}"]
        log = Path(record.log)
        if log.is_file() and (command := failed_command(log)):
            lines += ["The command was:", f"  {command}"]
    ending = _HELP if record.mark else "Its image did not build. This is the last layer that did."
    return "\n".join(line for line in [*lines, ending] if line.strip())


def _free_path(path: Path, text: str) -> Path:
    """Return `path`, or a numbered variant of it if it already holds other text."""
    names = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    return next(each for each in names if not each.exists() or each.read_bytes() == text.encode())


def _patches_in_tree(container: Container, context: Context) -> tuple[Patch, ...] | None:
    """Return the patches that the entry had when its tree was made, if they can be read."""
    with context.store.scratch() as inputs:
        container.export("/build/inputs", inputs)
        recipe = WheelRecipe.read(inputs / "recipe.json")
    return recipe.entry.patches if recipe else None


def _is_an_install(workspace: Workspace) -> bool:
    """Return whether the matrix is one that `install` keeps in the cache, and writes anew."""
    return Path(workspace.matrix).is_relative_to(settings().cache_dir.resolve() / "installs")


def _export_edits(
    container: Container, workspace: Workspace, context: Context
) -> list[_SavedPatch]:
    """Write the patches that were saved in the shell, and any unsaved edits, to the host."""
    with context.store.scratch() as saved:
        container.export("/build/saved", saved)
        if (saved / ".untouched").exists():
            workspace.note(touched=False)
        texts = {}
        for folder in sorted(filter(Path.is_dir, saved.iterdir())):
            for side in ("before", "after"):
                (folder / side).mkdir(exist_ok=True)
            texts[folder.name] = diff_trees(folder / "before", folder / "after")
    unsaved = texts.pop(".unsaved", "")
    home = Path() if _is_an_install(workspace) else Path(workspace.matrix).parent
    base = _patches_in_tree(container, context) if texts else None
    last = next((name for name in texts if len(texts) == 1 or texts[name] == unsaved), None)
    patches = []
    for name, text in texts.items():
        path = _free_path(home / "patches" / f"{name}.patch", text)
        write_text(path, text)
        patches.append(_SavedPatch(path=path, base=base, is_last=name == last))
    if unsaved and unsaved not in texts.values():
        log = workspace.record.log
        folder = Path(log).parent if log else context.store.root / "edits" / workspace.id
        path = folder / "unsaved.patch"
        write_text(path, unsaved)
        text = f"The next build starts from the source. Your edits are in {path}."
        context.notify(Note(text=text))
    return patches


def _advise(patch: _SavedPatch, notify: Notify) -> None:
    notify(Note(text=f"Saved {patch.path}. Add it to the build:\n  patches: [{patch.relative}]"))


def _add(
    patch: _SavedPatch, workspace: Workspace, before: bytes, ask: Ask | None, notify: Notify
) -> bool:
    """Add a patch to the matrix file if that is safe and `ask`, if any, agrees. Return whether."""
    file = Path(workspace.matrix)
    try:
        if not patch.is_last:
            raise UnsafeEditError("each saved patch repeats the edits of those before it")
        if patch.base is None:
            raise UnsafeEditError("the tree does not say which patches it has")
        edit = adding_patch(file, before, workspace.id, patch.relative, patch.base)
        if ask and not ask(f"Add {patch.relative} to the build {edit.build} now?"):
            return False
        edit.apply()
    except UnsafeEditError as error:
        reason = error.message
    except InputError:
        reason = "it does not load"
    except OSError as error:
        reason = str(error.strerror or error).lower()
    else:
        notify(Note(text=f"Added {patch.relative} to the build {edit.build} in {file}."))
        return True
    notify(Note(text=f"{patch.relative} is not added to {file}: {reason}."))
    return False


def _content(file: Path) -> bytes:
    """Return a file's bytes, or none if it is gone: a failed tree outlives its matrix."""
    try:
        return file.read_bytes()
    except OSError:
        return b""


def _spec(run: Run, workspace: Workspace, command: str | None) -> Spec:
    record = workspace.record
    if not record.mark:
        arguments = ["-c", command] if command is not None else []
        return Spec(image=record.image, command=["/bin/sh", *arguments])
    jobs = budget.fitting_jobs(run.options, workspace.runtime.describe())
    arguments = [] if command is None else [command]
    return build_spec(run, workspace, ["bash", "/build/inputs/shell.sh", *arguments], jobs)


def find_workspace(run: Run, file: Path | None, name: str | None) -> Workspace:
    """Find the workspace to enter, lock it for the rest of the run, and prepare it if needed."""
    workspace = _named(run, file, name) if name else _last_failed(run, file)

    def refuse() -> None:
        fix = "Wait for it, or stop it: `torchbuild matrix build` reattaches, and Ctrl-C stops."
        raise InputError(f"{workspace.id} is being built, or another shell is in it.", fix)

    run.enter_context(workspace.held(refuse))
    if (left := workspace.container()) and left.state().running:
        refuse()
    _make_ready(run, workspace)
    return workspace


def enter(
    run: Run,
    workspace: Workspace,
    command: str | None,
    *,
    add_patches: bool | None = False,
    ask: Ask | None = None,
) -> int:
    """Run `command`, or an interactive shell, in the workspace, and return its exit code.

    With `add_patches`, a saved patch is added to the matrix file. If it is None, `ask` decides
    after an interactive shell at a terminal.
    """
    matrix = _content(Path(workspace.matrix))
    tty = command is None and sys.stdin.isatty() and sys.stdout.isatty()
    spec = _spec(run, workspace, command)
    terminal = {"TERM": settings().environ.get("TERM", "xterm")} if tty else {}
    spec = replace(
        spec,
        name=f"{workspace.name}-shell",
        environment={**spec.environment, **terminal},
        stdin=True,
        tty=tty,
    )
    workspace.note(touched=True)
    with workspace.runtime.temporary(spec) as container:
        code = container.interact(tty)
        patches = _export_edits(container, workspace, run.context())
    if patches and _is_an_install(workspace):
        run.notify(Note(text="For a matrix to patch, run `install` with --dry-run --save FILE."))
        add_patches = False
    for patch in patches:
        if add_patches and _add(patch, workspace, matrix, None, run.notify):
            continue
        _advise(patch, run.notify)
        if add_patches is None and tty and ask:
            _add(patch, workspace, matrix, ask, run.notify)
    return code
