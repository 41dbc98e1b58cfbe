"""`matrix build`: checks, locks and builds entries, and writes their summary."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from builder.commands.matrix_lock import Locks, against, refuse_the_impossible
from builder.errors import EngineError, InputError
from builder.lock.job import Job
from builder.lock.locker import Mode
from builder.lock.planning import load_plan
from builder.model.events import Notify
from builder.model.files import write_text
from builder.model.manifest import Summary
from builder.model.settings import settings
from builder.pipeline import pruning
from builder.pipeline.arm import refuse_arm_gpu_machine
from builder.pipeline.attempt import Attempt
from builder.pipeline.run import Options, Run
from builder.pipeline.scheduling import build_all
from builder.sources.folder import own_outputs


def _forget_last_summary(path: Path) -> None:
    """Remove the last run's summary, so that a run that is refused does not leave it behind."""
    is_ours = own_outputs.read_summary(path) is not None
    fix = "Move it away, or choose another folder with --out."
    own_outputs.refuse_to_replace(path, "a summary of torchbuild's", is_ours=is_ours, fix=fix)
    path.unlink(missing_ok=True)


def _check_share(options: Options) -> None:
    if options.rehearse or options.no_cache:
        other = "--rehearse" if options.rehearse else "--no-cache"
        raise InputError(f"--share does not go with {other}.", "Leave one of them out.")
    if not options.remote_cache:
        raise InputError(
            "--share needs a cache from which the last job can take its objects.",
            "Name one with --remote-cache or TORCHBUILD_REMOTE_CACHE.",
        )


def build_matrix(
    file: Path,
    names: Sequence[str] | None,
    options: Options,
    notify: Notify,
    *,
    everything: bool,
    shard: str | None,
) -> tuple[Summary, int]:
    """Build the selected entries, and return their summary and the exit code."""
    if not options.trial:
        _forget_last_summary(options.out / "summary.json")
    if options.share:
        _check_share(options)
    # A cap that cannot be read is refused now, and not after the compile.
    settings().caps()
    if options.remote_cache:
        from builder.pipeline.remote_cache import check_address

        check_address(options.remote_cache)
    plan = load_plan(file, names, everything=everything, shard=shard)
    with Run(options, notify) as run:
        refuse_arm_gpu_machine(run)
        mode: Mode = "locked" if options.locked else "update"
        if options.bundle:
            from builder.commands.bundle import load_bundle

            bundled = load_bundle(options.bundle, run)
            plan = load_plan(file, names, everything=everything, shard=shard, locks=bundled)
            mode = "locked" if options.locked else "bundle"
        refuse_the_impossible(plan.entries, notify)
        locks = Locks(run, plan, mode)
        if options.locked:
            locks.lock_all(plan.entries)
        if options.gpu == "on":
            run.require_gpu_route()
        elif any(entry.id not in plan.locks for entry in plan.entries):
            # With no engine there is no point in locking first.
            run.runtime()
        options.out.mkdir(parents=True, exist_ok=True)

        def lock(attempt: Attempt, torch: Path | None) -> Job:
            job = locks.job(attempt.entry, attempt.context)
            return against(job, torch) if torch else job

        results = build_all(run, file, plan.entries, lock)
        summary = Summary(entries=tuple(result.outcome for result in results))
        if not options.trial:
            write_text(options.out / "summary.json", summary.model_dump_json(indent=2) + "\n")
        if not run.stopping.is_set() and any(each.status == "built" for each in summary.entries):
            pruning.prune()
            with suppress(EngineError):
                pruning.prune_runtime(run.runtime())
    return summary, max((result.exit_code for result in results), default=0)
