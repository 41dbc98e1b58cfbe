"""Compiles one share of a locked entry into the shared cache, and makes no wheel."""

from builder.model.manifest import Manifest
from builder.pipeline import outputs
from builder.pipeline.stages.trial import run_trial
from builder.pipeline.task import Findings, Task


def compile_share(task: Task, findings: Findings) -> Manifest:
    """Prepare, compile the share, and record what that took."""
    findings.jobs, report = run_trial(task, "share/usage.json")
    findings.note_usage(report)
    manifest = findings.manifest("shared")
    task.log.say("shared")
    outputs.write_manifest(task.log.path.parent, manifest, outputs.SHARE)
    return manifest
