"""Takes one locked entry from its inputs to a verified wheel."""

import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from builder.errors import BuildError
from builder.model.files import file_sha256, write_text
from builder.model.installed import SMOKE
from builder.model.manifest import Manifest, WheelFile
from builder.pipeline import outputs
from builder.pipeline.outages import despite_outages
from builder.pipeline.stages.compile import run_compile
from builder.pipeline.stages.prepare import open_workspace, prepare
from builder.pipeline.stages.verify import verify
from builder.pipeline.task import Findings, Task


def _export(task: Task, findings: Findings, scratch: Path) -> Path:
    """Copy the wheel out of the finished container, and note what its compile used."""
    if container := task.workspace.container():
        container.export("/build/out", scratch)
        container.remove()
    wheel = next(scratch.glob("*.whl"), None)
    if wheel is None:
        raise BuildError("The build left no wheel.", "Run the command again.", cause="no-wheel")
    findings.note_usage((scratch / "usage.json").read_bytes())
    return wheel


def _take_kept(task: Task, findings: Findings) -> Path | None:
    """Put a finished wheel of this key where a compile would leave it, to be verified again."""
    kept = outputs.kept_folder(task.job.key)
    earlier = outputs.finished(kept, task.job.key)
    if earlier is None or earlier.wheel is None:
        return None
    with suppress(FileNotFoundError), (kept / "build.log").open("rb") as compile_log:
        shutil.copyfileobj(compile_log, task.log)
    task.log.say("the wheel is already built, so it is only verified")
    task.workspace.upload({f"out/{earlier.wheel.file}": kept / earlier.wheel.file})
    findings.jobs, findings.cache = earlier.jobs, earlier.cache
    findings.peak_memory = earlier.peak_memory
    return kept / earlier.wheel.file


def build(task: Task, findings: Findings) -> Manifest:
    """Prepare, compile and verify, then publish the wheel beside the task's log."""
    folder, kept = task.log.path.parent, outputs.kept_folder(task.job.key)
    open_workspace(task)
    despite_outages(task, prepare)
    wheel = None if task.run.options.no_cache else _take_kept(task, findings)
    if wheel is None:
        findings.jobs = run_compile(task)
    with task.context.store.scratch() as scratch:
        with task.clock.stage("verify"):
            export = partial(_export, findings=findings, scratch=scratch)
            wheel = wheel or despite_outages(task, export)
            findings.checks = tuple(verify(task, wheel))
        failed = [check for check in findings.checks if check.status == "failed"]
        file = WheelFile(file=wheel.name, sha256=file_sha256(wheel), size=wheel.stat().st_size)
        manifest = findings.manifest("failed" if failed else "built", wheel=file)
        if failed and failed[0].name == "test" and not kept.exists():
            # The test may be what is wrong, and correcting it must cost no compile.
            outputs.publish(wheel, manifest, kept)
            shutil.copyfile(task.log.path, kept / "build.log")
        if failed:
            raise BuildError(f"The check {failed[0].name!r} failed: {failed[0].detail}")
        task.log.say(f"verified {wheel.name}")
        write_text(folder / SMOKE.name, SMOKE.read_text(encoding="utf-8"))
        outputs.publish(wheel, manifest, folder)
    outputs.copy_build(folder, manifest, kept)
    despite_outages(task, lambda task: task.workspace.discard())
    return manifest
