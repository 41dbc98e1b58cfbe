"""Compiles one share of a locked entry into the shared cache, and makes no wheel."""

from builder.errors import BuildError
from builder.model.manifest import CacheCounts, Manifest
from builder.model.value import Value
from builder.pipeline import outputs
from builder.pipeline.stages.trial import run_trial
from builder.pipeline.task import Findings, Task


class _Usage(Value):
    cache: CacheCounts
    peak_memory: int


def compile_share(task: Task, findings: Findings) -> Manifest:
    """Prepare, compile the share, and record what that took."""
    findings.jobs, report = run_trial(task, "share/usage.json")
    if report is None:
        raise BuildError("The share left no report.", "Run the command again.")
    usage = _Usage.model_validate_json(report)
    findings.cache, findings.peak_memory = usage.cache, usage.peak_memory
    manifest = findings.manifest("shared")
    task.log.say("shared")
    outputs.write_manifest(task.log.path.parent, manifest, outputs.SHARE)
    return manifest
