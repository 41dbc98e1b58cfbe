"""`torchbuild install`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from builder.cli.options import Json
from builder.cli.output import print_json, printable, tell
from builder.errors import BuildError, InputError

if TYPE_CHECKING:
    from builder.commands.install.main import Installed


def _show(package: "Installed") -> None:
    state = "installed" if package.changed else "already installed"
    print(f"{package.name} {package.version}: {state}")
    for check in package.checks:
        if check.name != "platform" or check.status != "passed":
            print(printable(f"  {check.name} {check.status}: {check.detail}"))


def command(
    packages: Annotated[
        list[str] | None,
        typer.Argument(help="Requirements, folders, archives or git URLs.", show_default=False),
    ] = None,
    requirement: Annotated[
        list[Path] | None, typer.Option("--requirement", "-r", help="A requirements file.")
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="The environment. Default: the active one."),
    ] = None,
    gpu: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A GPU to serve. Default: this machine's."),
    ] = None,
    arch: Annotated[
        str | None, typer.Option(metavar="LIST", help="The archs to serve, as in '8.6;9.0+PTX'.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the builds' matrix and lock here.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Compilers at once.")
    ] = None,
    json: Json = False,
) -> None:
    """Install packages for this environment's torch and your GPU."""
    from builder.cli.lines import Lines
    from builder.cli.reporting import reporting
    from builder.commands.install import main
    from builder.commands.install.building import check_builds, write_matrix
    from builder.commands.install.planning import make_plan
    from builder.commands.install.requirement_files import read_requirement_file
    from builder.commands.install.setting import Setting
    from builder.commands.matrix_lock import lock_matrix
    from builder.commands.wanted import parse_wanted
    from builder.fetch.context import Context
    from builder.host.environment import find_environment
    from builder.model.settings import settings
    from builder.pipeline.run import Options

    wanted = [parse_wanted(text) for text in packages or ()]
    wanted += [each for file in requirement or () for each in read_requirement_file(file)]
    if not (wanted or requirement):
        raise InputError("No package is named.", "Try: torchbuild install torchsort")
    context = Context.at(settings().cache_dir, Lines())
    setting = Setting(context, find_environment(python), gpu or (), arch)
    plan = make_plan(wanted, setting)
    tell(printable(main.describe(plan, setting, jobs)))
    check_builds(plan.builds, save)
    is_long = main.build_seconds(plan, jobs) > main.LONG_SECONDS
    if is_long and not (yes or dry_run) and sys.stdin.isatty():
        typer.confirm("Go on?", default=True, abort=True, err=True)
    if save and not plan.builds:
        tell(f"Nothing needs building, so {save} is not written.")
    matrix = write_matrix(plan.builds, save) if plan.builds and (save or not dry_run) else None
    if dry_run:
        if matrix:
            lock_matrix(matrix, None, context.notify, upgrade=False)
        if json:
            print_json({"builds": plan.builds})
        return
    with reporting() as notify:
        results, code = main.carry_out(plan, setting, matrix, Options(jobs=jobs), notify)
    if code and not results:
        tell("Nothing was installed.")
        if code == BuildError.exit_code and not save:
            tell("For a matrix in which to change the build, add --dry-run --save matrix.yaml.")
    if json:
        print_json({"builds": plan.builds, "packages": results})
    else:
        for package in results:
            _show(package)
    raise typer.Exit(code)
