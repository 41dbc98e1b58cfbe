"""`torchbuild inspect`"""

from pathlib import Path
from typing import Annotated

import typer

from builder.cli.options import Json
from builder.cli.output import print_json
from builder.errors import BuildError


def command(
    wheel: Annotated[Path, typer.Argument(help="A wheel or a shared library.")],
    gpu: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A GPU's name or compute capability; repeat it for several. "
            "Default: this machine's.",
        ),
    ] = None,
    driver: Annotated[
        str | None, typer.Option(metavar="VERSION", help="The NVIDIA driver, as in 470.256.")
    ] = None,
    glibc: Annotated[
        str | None, typer.Option(metavar="VERSION", help="The machine's glibc, as in 2.17.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what a wheel holds and needs, and whether it runs on a GPU."""
    from builder.wheels import description
    from builder.wheels.inspection import inspect
    from builder.wheels.targets import find_targets
    from builder.wheels.verdict import judge

    targets = find_targets(gpu or [], driver, glibc)
    report = inspect(wheel)
    verdicts = [judge(report, target) for target in targets]
    if as_json:
        print_json(description.as_json(report, verdicts))
    else:
        print(description.as_text(report, verdicts))
    if not all(verdict.runs for verdict in verdicts):
        raise typer.Exit(BuildError.exit_code)
