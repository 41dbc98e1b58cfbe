"""Opens a finished wheel and tries it in a clean container."""

import json
import re
from contextlib import suppress
from pathlib import Path

from builder.engine import containers
from builder.engine.containers import Spec
from builder.inputs.store import Store
from builder.model.events import Note
from builder.model.manifest import NO_GPU, Check
from builder.pipeline.compiling import deadline_of, time_limit
from builder.pipeline.log import Log
from builder.pipeline.run import Run
from builder.pipeline.workspace import Workspace
from builder.toolchain import image
from builder.toolchain.job import Job
from builder.wheels.audit import check_device_code
from builder.wheels.recipe import read_recipe


def _judged(check: Check) -> Check:
    """People build for GPUs and drivers that the build machine does not have."""
    other_gpu = re.search("the driver refused|needs a driver for", check.detail)
    if (check.name, check.status) == ("gpu", "failed") and other_gpu:
        return Check(name="gpu", status="not run", detail=f"{NO_GPU}: {check.detail}")
    return check


def _in_clean_container(
    run: Run, job: Job, workspace: Workspace, store: Store, log: Log
) -> list[Check]:
    engine = workspace.engine
    stack = image.layers(engine, job.entry, job.lock.toolchain, clean=True)
    tag = image.build_layers(engine, store, stack, log.write)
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
                checks[:] = (_judged(Check(**row)) for row in json.loads(line)["checks"])

    log.attempt_offset = log.size
    with containers.temporary(engine, spec) as container:
        with time_limit(container, deadline_of(job.entry, run)):
            code = container.run(write)
        run.check_not_stopped()
    if not checks:
        return [
            Check(name="install", status="failed", detail="The wheel was not tried to the end.")
        ]
    if failed := [check for check in checks if check.status == "failed"]:
        log.say(f"error: [import-failed] The {failed[0].name} check failed: {failed[0].detail}")
    elif job.entry.builds_torch or job.entry.test:
        ran = ["a small network trains"] * job.entry.builds_torch + [job.entry.test or ""]
        detail = "; ".join(filter(None, ran))
        checks.append(Check(name="test", status="failed" if code else "passed", detail=detail))
    else:
        checks.append(Check(name="test", status="not run", detail="the entry has no `test`"))
    return checks


def verify(
    run: Run, job: Job, workspace: Workspace, wheel: Path, store: Store, log: Log
) -> list[Check]:
    checks = [check_device_code(wheel, job.entry, read_recipe(wheel).bundled)]
    if checks[0].status == "failed":
        log.attempt_offset = log.size
        cause = "built-without-cuda" if "CPU-only" in checks[0].detail else "wrong-device-code"
        log.say(f"error: [{cause}] {checks[0].detail}")
        return checks
    log.say(f"device code: {checks[0].detail}")
    tag = wheel.stem.rpartition("-")[2]
    audited = Check(name="manylinux", status="passed", detail=f"auditwheel tagged it {tag}")
    checks += [audited] * tag.startswith("manylinux")
    checks += _in_clean_container(run, job, workspace, store, log)
    for check in checks:
        if check.name == "gpu" and check.status == "not run" and run.options.gpu == "on":
            store.notify(Note(text=f"The wheel was {check.detail}.", warning=True))
    return checks
