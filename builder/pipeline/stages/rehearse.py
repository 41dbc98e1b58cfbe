"""Takes one locked entry through everything that could stop its build late, and makes no wheel."""

from builder.errors import BuildError
from builder.model.events import Note
from builder.model.manifest import Check, Manifest
from builder.model.value import Value
from builder.pipeline import outputs
from builder.pipeline.stages.run_requirements import check_requirements
from builder.pipeline.stages.trial import run_trial
from builder.pipeline.stages.verify import build_clean_image
from builder.pipeline.task import Findings, Task


class _Report(Value):
    """What the container found."""

    checks: tuple[Check, ...]
    requires: tuple[str, ...] | None


def rehearse(task: Task, findings: Findings) -> Manifest:
    """Prepare, compile a sample, and check that the wheel could be verified."""
    findings.jobs, text = run_trial(task, "rehearsal/report.json")
    with task.clock.stage("verify"):
        report, lock = _Report.model_validate_json(text), task.job.lock
        findings.checks = report.checks
        build_clean_image(task)
        python = next(each.version for each in lock.toolchain.python if each.name == "python")
        findings.checks += (
            Check(name="clean image", status="passed", detail="it is built"),
            check_requirements(report.requires, python, lock.packages.wheels),
        )
    for check in findings.checks:
        if check.status == "failed":
            fix = "Add it to the build's `requires`, or the wheel cannot be verified."
            raise BuildError(check.detail, fix, cause="python-dependency")
        task.context.notify(Note(text=f"{check.name}: {check.status}: {check.detail}"))
    manifest = findings.manifest("rehearsed")
    task.log.say("rehearsed")
    outputs.write_manifest(task.log.path.parent, manifest, outputs.REHEARSAL)
    return manifest
