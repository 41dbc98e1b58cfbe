"""Opens a finished wheel and tries it in a clean container."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from builder.facts.coverage import has_machine_code
from builder.model.arch import StoredArch
from builder.model.entry import Entry
from builder.model.events import Note
from builder.model.manifest import NO_GPU, Check
from builder.model.value import Value
from builder.pipeline.outages import MOST_RESTARTS, STOPPED_FROM_OUTSIDE, despite_outages
from builder.pipeline.pruning import note_use
from builder.pipeline.stages.compile import deadline_of, time_limit
from builder.pipeline.stages.switches import advice
from builder.pipeline.task import Task
from builder.runtime.values import Spec, Write
from builder.toolchain import image
from builder.wheels.audit import NO_CUDA, check_device_code
from builder.wheels.recipe import read_recipe


class SmokeReport(Value):
    """What `smoke.py --json` prints."""

    checks: tuple[Check, ...]
    old_driver: bool = False
    """Whether the driver is older than the wheel's CUDA."""
    refused_on: tuple[StoredArch, ...] = ()
    """The archs of this machine's GPUs, if the driver refused the wheel's code on them all."""

    def checks_for(self, entry: Entry) -> list[Check]:
        """Return the checks, with the GPU one as not run if the wheel is for other machines."""
        asked = [gpu for gpu in self.refused_on if has_machine_code(entry.arch, gpu)]
        elsewhere = self.old_driver or (self.refused_on and not asked)
        return [
            Check(name="gpu", status="not run", detail=f"{NO_GPU}: {check.detail}")
            if check.name == "gpu" and elsewhere
            else check
            for check in self.checks
        ]


def build_clean_image(task: Task, write: Write | None = None) -> str:
    """Build the image that has the entry's Python and no toolchain, and return its tag."""
    runtime = task.workspace.runtime
    stack = image.stack(runtime, task.job, clean=True)
    note_use(runtime, [each.tag for each in stack])
    return image.build(runtime, task.context.store, stack, write or task.log.write)


def _in_clean_container(task: Task) -> list[Check]:
    """Install, import and test the wheel in the clean image, and return the checks."""
    run, entry, workspace, log = task.run, task.job.entry, task.workspace, task.log
    tag = build_clean_image(task)
    route = run.gpu_route(tag)
    spec = Spec(
        image=tag,
        name=f"{workspace.name}-verify",
        command=["bash", "/job/inputs/verify.sh", "gpu" if route else "no-gpu"],
        read_only={"/job": workspace.name, **workspace.record.sites},
        gpu_route=route,
    )
    checks: list[Check] = []

    def write(line: bytes) -> None:
        log.write(line)
        if line.startswith(b'{"checks": '):
            with suppress(ValueError):
                checks[:] = SmokeReport.model_validate_json(line).checks_for(entry)

    log.attempt_offset = log.size
    for _ in range(MOST_RESTARTS):
        checks.clear()
        with workspace.runtime.temporary(spec) as container:
            with time_limit(container, deadline_of(entry, run)):
                container.start()
                state = container.follow(write)
            run.check_not_stopped()
        # The script itself exits with 1 when the entry's test is killed.
        if state.exit_code not in STOPPED_FROM_OUTSIDE or state.out_of_memory:
            break
        log.say("The container was stopped from outside. Trying the wheel again.")
    if not checks:
        detail = "The wheel was not tried to the end."
        return [Check(name="install", status="failed", detail=detail)]
    if failed := [check for check in checks if check.status == "failed"]:
        log.say(f"error: [import-failed] The {failed[0].name} check failed: {failed[0].detail}")
    elif entry.builds_torch or entry.test:
        ran = filter(None, ["a small network trains" if entry.builds_torch else "", entry.test])
        status: Literal["failed", "passed"] = "failed" if state.exit_code else "passed"
        checks.append(Check(name="test", status=status, detail="; ".join(ran)))
    else:
        checks.append(Check(name="test", status="not run", detail="the entry has no `test`"))
    return checks


def verify(task: Task, wheel: Path) -> list[Check]:
    """Check the wheel's device code, and then install, import and test it."""
    code = check_device_code(wheel, task.job.entry, read_recipe(wheel).bundled)
    checks: list[Check] = [code]
    if code.status == "failed":
        fix = f"\n  {advice(task, compiled=code.compiled)}" if code.cause == NO_CUDA else ""
        task.log.say(f"error: [{code.cause}] {code.detail}{fix}")
        return checks
    task.log.say(f"device code: {code.detail}")
    if (tag := wheel.stem.rpartition("-")[2]).startswith("manylinux"):
        detail = f"auditwheel tagged it {tag}"
        checks.append(Check(name="manylinux", status="passed", detail=detail))
    checks += despite_outages(task, _in_clean_container)
    for check in checks:
        if check.name == "gpu" and check.status == "not run" and task.run.options.gpu == "on":
            task.context.notify(Note(text=f"The wheel was {check.detail}.", warning=True))
    return checks
