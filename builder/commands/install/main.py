"""Carries out a plan: builds, installs, and proves each package."""

from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement

from builder.commands.install import building, installer
from builder.commands.install.planning import Plan
from builder.commands.install.proving import prove
from builder.commands.install.receipts import is_proven, note_proven
from builder.commands.install.setting import Setting
from builder.commands.install.steps import Step
from builder.errors import BuildError
from builder.host import limits
from builder.model.events import Notify, Stage
from builder.model.manifest import RECIPE_FILE, Check, Summary
from builder.model.sizes import show_time
from builder.pipeline import budget
from builder.pipeline.run import Options
from builder.wheels.archive import dist_info_member, open_wheel, read_member

LONG_SECONDS = 5 * 60
"""A build that is likely to take longer is asked about first."""


@dataclass(frozen=True, kw_only=True)
class Installed:
    """What became of one package."""

    name: str
    version: str
    changed: bool
    checks: tuple[Check, ...] = ()


def build_seconds(plan: Plan, jobs: int | None) -> float:
    """Estimate the compile time, or return 0 if these builds have been made before."""
    last = Summary.read(building.folder_of(plan.builds) / "dist/summary.json")
    if last and all(outcome.wheels for outcome in last.entries):
        return 0
    cpus, memory = limits.cpus(), limits.memory()
    return sum(
        step.minutes * 60 / (jobs or budget.jobs_within(cpus, memory, step.project))
        for step in plan.steps
    )


def describe(plan: Plan, setting: Setting, jobs: int | None) -> str:
    """Return the plan as text, with an estimate of time and disk."""
    environment = setting.environment
    torch = f", torch {environment.torch.version}" if environment.torch else ""
    lines = [f"Into {environment.prefix} (Python {environment.python}{torch}):"]
    for step in plan.steps:
        archs = " ".join((step.build or {}).get("arch", ()))
        target = f" for arch {archs}" if archs else ""
        lines.append(f"  {step.action} {step.project}{target}: {step.reason}")
    if seconds := build_seconds(plan, jobs):
        disk = 26 if any(step.project == "torch" and step.build for step in plan.steps) else 9
        lines.append(
            f"Compiling takes roughly {show_time(max(seconds, 60) // 60 * 60)}. A toolchain that "
            f"is new to this machine adds some minutes, and up to {disk} GB of disk."
        )
    return "\n".join(lines)


def _with_wheels(plan: Plan, summary: Summary, out: Path) -> list[Step]:
    """Return the steps, each build with the wheel that it made."""
    wheels = [out / outcome.wheels[0] for outcome in summary.entries]
    built = dict(zip((step.project for step in plan.steps if step.build), wheels, strict=True))
    return [
        replace(step, wheel=built[step.project], replace=True) if step.build else step
        for step in plan.steps
    ]


def _is_done(step: Step, setting: Setting) -> bool:
    """Whether the environment has this step's result, and it needs no further check."""
    if step.extras or step.wheel is None:
        return step.action == "keep" and not step.extras and is_proven(step.project, setting)
    installed = setting.environment.installed(step.project)
    with open_wheel(step.wheel) as archive:
        name = dist_info_member(archive, RECIPE_FILE)
        recipe = read_member(archive, name).decode() if name else None
    # The recipe holds the hashes of the source, so it tells an edit from the same version.
    same = installed and recipe and installed.read_text(RECIPE_FILE) == recipe
    return bool(same) and is_proven(step.project, setting)


def _requirement(step: Step) -> str:
    text = f"{step.project} @ {step.wheel.absolute().as_uri()}" if step.wheel else step.requirement
    requirement = Requirement(text)
    requirement.extras = set(step.extras)
    return str(requirement)


def carry_out(
    plan: Plan, setting: Setting, matrix: Path | None, options: Options, notify: Notify
) -> tuple[list[Installed], int]:
    """Return what became of each package, and the exit code.

    Every build comes first, so that a failed one leaves the environment as it was.
    """
    steps = list(plan.steps)
    if matrix:
        summary, out, code = building.build(plan.builds, matrix, options, notify)
        if code:
            return [], code
        steps = _with_wheels(plan, summary, out)
    pending = [step for step in steps if not _is_done(step, setting)]
    if pending:
        notify(Stage(name="install"))
        # The kept ones are named too, so that they stay within their limits.
        wanted = [_requirement(step) for step in steps if step in pending or step.requirement]
        replaced = [step.project for step in pending if step.replace]
        installer.install(setting, wanted, plan.pins, replaced)
    results = []
    for step in steps:
        checks = prove(step.project, step.wheel, setting) if step in pending else []
        if checks and all(check.status != "failed" for check in checks):
            note_proven(step.project, setting)
        installed = setting.environment.installed(step.project)
        version = installed.version if installed else ""
        changed = step in pending and step.action != "keep"
        results.append(
            Installed(name=step.project, version=version, changed=changed, checks=tuple(checks))
        )
    failed = any(check.status == "failed" for each in results for check in each.checks)
    return results, BuildError.exit_code if failed else 0
