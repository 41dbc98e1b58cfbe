"""Runs a container that makes no wheel: a rehearsal, or a share of the compile."""

from pathlib import PurePosixPath

from builder.errors import BuildError, InputError
from builder.pipeline.outages import despite_outages
from builder.pipeline.stages.compile import run_compile
from builder.pipeline.stages.prepare import can_continue, open_workspace, prepare
from builder.pipeline.task import Task


def _refuse_during_compile(task: Task) -> None:
    container = task.workspace.container()
    if container and container.state().running and can_continue(task):
        flag = "--share" if task.run.options.share else "--rehearse"
        raise InputError(
            f"{task.job.entry.id} is still compiling for an earlier run.",
            f"Run the command without {flag} to follow that compile.",
        )


def run_trial(task: Task, report: str) -> tuple[int, bytes]:
    """Prepare and run it. Return the number of jobs, and the file `report` of /build/state."""
    _refuse_during_compile(task)
    open_workspace(task)
    despite_outages(task, prepare)
    jobs, path = run_compile(task), PurePosixPath("/build/state", report)
    with task.context.store.scratch() as scratch:
        if container := task.workspace.container(rehearsal=True):
            container.export(str(path.parent), scratch)
            container.remove()
        if not (scratch / path.name).exists():
            problem = f"The {task.run.options.trial} left no report."
            raise BuildError(problem, "Run the command again.")
        return jobs, (scratch / path.name).read_bytes()
