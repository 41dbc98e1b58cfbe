"""Runs the compile's container until it ends for a reason that another try cannot change."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from builder.errors import FREE_ROOM, BuildError, DiskError, EngineError
from builder.model.entry import Entry
from builder.model.events import Note
from builder.model.settings import settings
from builder.pipeline import budget
from builder.pipeline.outages import MOST_RESTARTS, STOPPED_FROM_OUTSIDE, wait_for_engine
from builder.pipeline.remote_cache import remote_cache
from builder.pipeline.run import Run
from builder.pipeline.task import Task
from builder.pipeline.workspace import Workspace
from builder.runtime.protocol import Container
from builder.runtime.values import Spec, State

SHORTEST_LIMIT_SECONDS = 0.5
_NO_SPACE = 28
"""The exit code of build.sh on a full disk."""
_JOB_VARIABLES = ("MAX_JOBS", "TORCHBUILD_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL")


def build_spec(run: Run, workspace: Workspace, command: Sequence[str], jobs: int) -> Spec:
    """Describe the container of the compile, which `shell` uses too."""
    runtime, record = workspace.runtime, workspace.record
    return Spec(
        image=record.image,
        command=command,
        environment={
            **dict.fromkeys(_JOB_VARIABLES, str(jobs)),
            "CCACHE_DIR": "/ccache",
            # Only on such a file system does ccache remember the hashes of headers.
            "CCACHE_TEMPDIR": "/dev/shm/ccache",
            "CCACHE_MAXSIZE": f"{settings().caps().compiler_cache >> 10}Ki",
            "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
        },
        volumes={
            "/build": workspace.name,
            "/ccache": runtime.volumes.ensure(run.compiler_cache()),
            "/locks": runtime.volumes.ensure(runtime.name("locks")),
        },
        read_only=record.sites,
        gpu_route=run.gpu_route(record.image),
        memory=run.options.memory,
    )


@contextmanager
def time_limit(container: Container, deadline: float | None) -> Iterator[None]:
    """Stop the container when the deadline passes, and then raise a `timeout` error."""
    if deadline is None:
        yield
        return
    passed = threading.Event()

    def stop() -> None:
        passed.set()
        container.stop()

    timer = threading.Timer(max(deadline - time.monotonic(), SHORTEST_LIMIT_SECONDS), stop)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
    if passed.is_set() and container.state().exit_code:
        fix = "Run the same command again: it continues where it stopped."
        raise BuildError("The time limit passed.", fix, cause="timeout")


def deadline_of(entry: Entry, run: Run) -> float | None:
    """Return the earlier of the entry's and the run's deadlines, as a monotonic time."""
    own = time.monotonic() + entry.timeout if entry.timeout else None
    return min(filter(None, (own, run.deadline)), default=None)


def _follow(task: Task, container: Container) -> State:
    """Log the container's output to its end. After an outage, no line is lost or doubled."""
    log, offset = task.log, task.workspace.record.log_offset
    while True:
        log.cut(offset)
        log.attempt_offset = log.size
        try:
            state = container.follow(log.write_compile)
            if not state.running:
                return state
        except EngineError as error:
            if not task.workspace.runtime.went_away(error):
                raise
            wait_for_engine(task)
            container.state()


def run_compile(task: Task) -> int:
    """Compile or rehearse, and return the number of jobs. The finished container stays."""
    # Two PyTorch builds side by side would only wait for each other's objects.
    turn = task.run.one_torch_at_a_time if task.job.entry.builds_torch else nullcontext()
    with turn, task.clock.stage("rehearse" if task.run.options.rehearse else "compile"):
        return _compile(task)


def _compile(task: Task) -> int:
    """Run or reattach to the container, and restart it if it was killed or ran out of memory."""
    run, entry, workspace, log = task.run, task.job.entry, task.workspace, task.log
    machine, notify = workspace.runtime.describe(), task.context.notify
    jobs = budget.job_count(entry, run.options, machine, notify)
    deadline = deadline_of(entry, run)
    rehearsal, share = bool(run.options.trial), run.options.share
    action = ["share", *map(str, share)] if share else ["rehearse"] if rehearsal else []
    command = ["bash", "/build/inputs/build.sh", *action]
    container = workspace.container(rehearsal=rehearsal)
    if container and not container.state().started:
        container = None
    ended_earlier = container is not None and not container.state().running
    if container and not ended_earlier:
        notify(Note(text="Reattached to the compile that was left running."))
    restarts = 0
    with remote_cache(run, workspace, notify) as remote:
        while True:
            run.check_not_stopped()
            if container is None:
                spec = build_spec(run, workspace, command, jobs)
                spec = replace(
                    spec,
                    name=workspace.container_name(rehearsal=rehearsal),
                    environment={**spec.environment, **remote.environment},
                    volumes={**spec.volumes, **remote.volumes},
                )
                container = workspace.runtime.create(spec)
                workspace.note(log_offset=log.size, failure=None)
                container.start()
                if run.stopping.is_set():
                    container.stop()
            with time_limit(container, deadline):
                state = _follow(task, container)
            run.check_not_stopped()
            if state.exit_code == 0:
                return jobs
            container.remove()
            container = None
            if ended_earlier:
                ended_earlier = False
                continue
            found = log.diagnose()
            if found.cause == "disk-full" or state.exit_code == _NO_SPACE:
                raise DiskError("The engine's disk filled up during the compile.", FREE_ROOM)
            if found.cause == "out-of-memory" or (state.out_of_memory and found.is_general):
                if jobs == 1:
                    fix = "Give the engine more memory or swap, or build fewer archs at once."
                    text = "One compiler alone ran out of memory."
                    raise BuildError(text, fix, cause="out-of-memory")
                jobs //= 2
                budget.remember_jobs(entry, budget.memory_limit(run.options, machine), jobs)
                text = f"Memory ran out. Continuing with {jobs} {'job' if jobs == 1 else 'jobs'}."
            elif state.exit_code in STOPPED_FROM_OUTSIDE and restarts < MOST_RESTARTS:
                restarts += 1
                text = "The container was stopped from outside. Continuing."
            else:
                raise BuildError(f"The build exited with {state.exit_code}.")
            log.say(text)
            notify(Note(text=text, warning=True))
