"""`torchbuild matrix build`"""

from pathlib import Path
from typing import Annotated

import typer

from builder.cli.options import DEFAULT_MATRIX, Gpu, Json, MatrixFile, Names, Shard
from builder.cli.output import print_json, printable, tell
from builder.errors import INTERRUPTED, InputError


def _seconds(text: str) -> int:
    from builder.matrix.schema.values import parse_duration
    from builder.matrix.syntax.refusal import RefusalError

    try:
        return parse_duration(text)
    except RefusalError as error:
        raise InputError(f"--time-limit: {error.message}", error.fix) from None


def command(
    names: Names = None,
    file: MatrixFile = DEFAULT_MATRIX,
    everything: Annotated[
        bool, typer.Option("--all", help="Build every entry, whatever `build_by_default` says.")
    ] = False,
    rehearse: Annotated[
        bool,
        typer.Option("--rehearse", help="Try what could stop the build late, and make no wheel."),
    ] = False,
    out: Annotated[Path, typer.Option(help="The folder for wheels and logs.")] = Path("dist"),
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Reuse no earlier wheel, tree or object.")
    ] = False,
    locked: Annotated[
        bool, typer.Option("--locked", help="Fail if the lock is missing or stale.")
    ] = False,
    bundle: Annotated[Path | None, typer.Option(help="Build offline from this bundle.")] = None,
    gpu: Gpu = "auto",
    shard: Shard = None,
    share: Annotated[
        str | None,
        typer.Option(
            metavar="I/N", help="Compile only part I of N into the shared cache, and make no wheel."
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, help="Compilers at once. Default: by cores and memory."
        ),
    ] = None,
    memory: Annotated[
        str | None, typer.Option(metavar="16G", help="Limit each compile's memory.")
    ] = None,
    time_limit: Annotated[
        str | None, typer.Option(metavar="5h30m", help="Stop then; the next run continues.")
    ] = None,
    remote_cache: Annotated[
        str | None,
        typer.Option(
            envvar="TORCHBUILD_REMOTE_CACHE",
            metavar="URL",
            help="A shared compiler cache: redis://, http(s):// or a folder.",
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Build, verify and export wheels."""
    from builder.cli.pip_lines import pip_lines
    from builder.cli.reporting import reporting
    from builder.commands.matrix_build import build_matrix
    from builder.matrix.shards import parse_part
    from builder.model.sizes import parse_size
    from builder.pipeline.run import Options

    options = Options(
        out=out,
        no_cache=no_cache,
        locked=locked,
        rehearse=rehearse,
        bundle=bundle,
        gpu=gpu,
        jobs=jobs,
        memory=parse_size(memory, "--memory") if memory else None,
        time_limit=_seconds(time_limit) if time_limit else None,
        remote_cache=remote_cache,
        share=None if share is None else parse_part(share, "share"),
    )
    with reporting() as notify:
        summary, code = build_matrix(
            file, names, options, notify, everything=everything, shard=shard
        )
    if code == INTERRUPTED:
        again = "Without --no-cache, the" if no_cache else "The"
        tell(f"Interrupted. {again} same command continues where this one stopped.")
    elif not options.trial:
        for line in pip_lines(summary, out):
            tell(printable(line))
    if json:
        print_json(summary)
    raise typer.Exit(code)
