"""Takes one entry of a run to its outcome: cached, built, rehearsed, shared, skipped or failed."""

import errno
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from builder.errors import FREE_ROOM, BuildError, DiskError, InputError, TorchbuildError
from builder.lock.job import Job, portable, without_paths
from builder.model.entry import Entry
from builder.model.events import Finished, Note, Stage
from builder.model.files import write_text
from builder.model.lock import ToolchainLock
from builder.model.manifest import NO_GPU, TORCH_NOT_BUILT, Diagnosis, Manifest, Outcome, Status
from builder.pipeline import outputs
from builder.pipeline.clock import Clock
from builder.pipeline.log import Log
from builder.pipeline.run import Run, Stopped
from builder.pipeline.task import Findings, Task
from builder.pipeline.workspace import Workspace

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    """An entry's outcome, with its exit code and the path of its wheel."""

    outcome: Outcome
    exit_code: int = 0
    wheel: Path | None = None


def _as_ours(error: TorchbuildError | OSError) -> TorchbuildError:
    """Turn an `OSError` into one of torchbuild's errors, and return any other as it is."""
    if isinstance(error, TorchbuildError):
        return error
    text = f"{error.filename or 'A file'}: {error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskError(text, FREE_ROOM)
    return InputError(text, "Check that the path exists and that you may write there.")


def _stated(error: TorchbuildError) -> Diagnosis:
    """Return the diagnosis that the error itself gives."""
    return Diagnosis(cause=error.cause, text=error.message, fix=error.fix)


def _holds_verified_wheel(kept: Path) -> bool:
    manifest = Manifest.read(kept / outputs.MANIFEST)
    return manifest is not None and manifest.status != "failed"


class Attempt:
    """One entry in one run, with its output folder, log and timings."""

    def __init__(self, run: Run, matrix: Path, entry: Entry) -> None:
        self.run, self.entry = run, entry
        self.matrix = str(matrix.resolve())
        self.folder = run.options.out / entry.id
        self.context = run.context(entry.id)
        self.trial = run.options.trial
        self.log = Log(self.folder / f"{self.trial or 'build'}.log", self.context.notify)
        self.clock = Clock(self._announce)
        self.findings = Findings(without_paths(entry), self.clock.stages)

    def _announce(self, stage: str) -> None:
        self.run.check_not_stopped()
        if stage != "lock":
            self.context.notify(Stage(name=stage))

    def _wait(self) -> None:
        self.context.notify(Note(text="Waiting for another torchbuild that works on this entry."))

    def result(self, lock: Callable[["Attempt"], Job]) -> Result:
        """Lock the entry by calling `lock`, then reuse or build its wheel.

        A failure is returned as a result. An interrupt raises `Stopped`.
        """
        try:
            with outputs.claimed(self.folder, self.matrix, self._wait):
                return self._result(lock)
        except (outputs.FolderBusyError, OSError) as raised:
            error = _as_ours(raised)
            return self._report(error, _stated(error))

    def _result(self, lock: Callable[["Attempt"], Job]) -> Result:
        try:
            with self.clock.stage("lock"):
                job = lock(self)
            self.findings.entry = without_paths(job.entry)
            self.findings.lock, self.findings.key = job.lock, job.key
            if self.trial and job.entry.torch_build and not job.entry.torch_wheel:
                return self._ended("skipped", cause=TORCH_NOT_BUILT)
            return self._reuse(job) or self._build(job)
        except (TorchbuildError, OSError) as error:
            return self._failed(error)[0]
        finally:
            self.log.close()

    def _ended(self, status: Status, wheel: Path | None = None, cause: str | None = None) -> Result:
        """Report an outcome that is not a failure. Only a wheel in the output folder is listed."""
        listed = wheel and wheel.parent == self.folder
        outcome = Outcome(
            id=self.entry.id,
            status=status,
            wheels=(f"{self.entry.id}/{wheel.name}",) if wheel and listed else (),
            seconds=self.clock.seconds,
            cause=cause,
        )
        self.context.notify(Finished(outcome=outcome, log=self.log.path))
        return Result(outcome, wheel=wheel)

    def _reuse(self, job: Job) -> Result | None:
        """Return a `cached` result if a verified wheel has the job's key."""
        # The last job may run on a machine that lacks this wheel, and so needs every share.
        if self.run.options.no_cache or self.run.options.share:
            return None
        kept = outputs.kept_folder(job.key)
        if not self.trial:
            outputs.reinstate(self.folder, job.key)
        for folder in (self.folder, kept):
            manifest = outputs.finished(folder, job.key)
            if manifest is None or manifest.wheel is None or manifest.status == "failed":
                continue
            _logger.debug("%s: %s has a wheel with its key, %s", self.entry.id, folder, job.key)
            if self.trial:
                return self._ended("cached", folder / manifest.wheel.file)
            untried = any(each.detail == NO_GPU for each in manifest.checks)
            reverify = manifest.entry.test != job.entry.test
            reverify = reverify or (untried and self.run.options.gpu == "on")
            # A wheel is verified again from there, and `shell` finds the torch of an extension.
            if (reverify or job.entry.builds_torch) and not _holds_verified_wheel(kept):
                outputs.copy_build(folder, manifest, kept)
            if reverify:
                continue
            if folder == kept:
                outputs.copy_build(kept, manifest, self.folder)
            outputs.restore_missing(self.folder, job.key)
            return self._ended("cached", self.folder / manifest.wheel.file)
        return None

    def _why_not_cached(self, job: Job) -> str:
        if self.run.options.no_cache:
            return "--no-cache was given"
        if outputs.finished(outputs.kept_folder(job.key), job.key):
            return "its wheel must be verified again"
        last = Manifest.read(self.folder / outputs.MANIFEST)
        if last is None or last.key in (None, job.key):
            return f"no intact wheel has its key, {job.key}"
        before = portable(last.entry).model_dump() | {"lock": last.lock}
        now = portable(job.entry).model_dump() | {"lock": job.lock}
        changed = ", ".join(name for name in now if now[name] != before[name])
        return f"changed since its last build: {changed or 'torchbuild, or a credential'}"

    def _build(self, job: Job) -> Result:
        from builder.pipeline.stages.build import build
        from builder.pipeline.stages.rehearse import rehearse
        from builder.pipeline.stages.share import compile_share

        stages = {None: build, "rehearsal": rehearse, "share": compile_share}
        workspace = Workspace(self.run.runtime(), self.matrix, self.entry.id)
        with workspace.held(self._wait):
            if reused := self._reuse(job):
                return reused
            _logger.debug("%s: not cached: %s", self.entry.id, self._why_not_cached(job))
            try:
                if not self.trial:
                    outputs.retire(self.folder)
                    self._write_dockerfile(job.entry, job.lock.toolchain)
                task = Task(self.run, job, workspace, self.context, self.log, self.clock)
                manifest = stages[self.trial](task, self.findings)
            except (TorchbuildError, OSError) as error:
                result, failure = self._failed(error)
                with suppress(OSError):
                    workspace.note(failure=failure)
                return result
        wheel = self.folder / manifest.wheel.file if manifest.wheel else None
        return self._ended(manifest.status, wheel)

    def _diagnosis(self, error: TorchbuildError) -> Diagnosis:
        """Log the error, and return its cause: from the log, if the error has no fix of its own."""
        own = _stated(error)
        if isinstance(error, BuildError) and not error.fix:
            found = self.log.diagnose()
            self.log.say(error.message)
            if found.line is None:
                return own
            if found.is_general and own.cause != "unknown":
                return found.model_copy(update={"cause": own.cause})
            return found
        self.log.say(f"error: [{error.cause}] {error}")
        return own

    def _failed(self, raised: TorchbuildError | OSError) -> tuple[Result, Diagnosis]:
        """Write the failure to the entry's folder, and report it."""
        if self.run.stopping.is_set():
            raise Stopped from raised
        error = _as_ours(raised)
        failure = _stated(error)
        # On a full disk nothing more can be written, and the user must still be told.
        with suppress(OSError):
            if not self.trial:
                outputs.retire(self.folder)
            failure = self._diagnosis(error)
            manifest = self.findings.manifest("failed", failure=failure)
            if self.trial:
                outputs.write_manifest(self.folder, manifest, f"{self.trial}.json")
            else:
                outputs.write_manifest(self.folder, manifest)
                if self.findings.lock is None:
                    with suppress(InputError):
                        self._write_dockerfile(self.entry, None)
        return self._report(error, failure), failure

    def _report(self, error: TorchbuildError, failure: Diagnosis) -> Result:
        outcome = Outcome(
            id=self.entry.id, status="failed", seconds=self.clock.seconds, cause=failure.cause
        )
        log = self.log.path if isinstance(error, BuildError) else None
        self.context.notify(Finished(outcome=outcome, failure=failure, log=log))
        full = failure.cause == DiskError.cause
        return Result(outcome, DiskError.exit_code if full else error.exit_code)

    def _write_dockerfile(self, entry: Entry, toolchain: ToolchainLock | None) -> None:
        from builder.toolchain.layers import dockerfile

        write_text(self.folder / "Dockerfile", dockerfile(entry, toolchain))
