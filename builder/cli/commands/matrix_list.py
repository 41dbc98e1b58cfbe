"""`torchbuild matrix list`"""

from enum import StrEnum
from typing import Annotated

import typer

from builder.cli import options
from builder.cli.output import print_json, print_table, tell


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    GITHUB = "github"
    GITLAB = "gitlab"


def command(
    names: options.Names = None,
    file: options.MatrixFile = options.DEFAULT_MATRIX,
    as_json: options.Json = False,
    style: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="github: a dynamic Actions matrix. gitlab: a child pipeline.",
        ),
    ] = None,
    shard: options.Shard = None,
    shards: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="With github or gitlab: make up to N jobs, in which entries that share "
            "compiled objects stay together, instead of a job for each entry.",
        ),
    ] = None,
    shares: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="With gitlab: first compile each job's entries on N machines. With github: list "
            "those first jobs instead.",
        ),
    ] = None,
) -> None:
    """Show the entries that the builds expand to."""
    from builder.lock.lockfile import lock_path
    from builder.lock.planning import load_plan
    from builder.matrix import fanout, listing

    style = style or (Format.JSON if as_json else Format.TABLE)
    if as_json and style in (Format.TABLE, Format.GITLAB):
        raise typer.BadParameter(f"{style} is not JSON; leave out --json.", param_hint="--format")
    if shards and style in (Format.TABLE, Format.JSON):
        raise typer.BadParameter(
            "it needs --format github or gitlab. For one part, use --shard I/N.",
            param_hint="--shards",
        )
    if shares and style in (Format.TABLE, Format.JSON):
        raise typer.BadParameter("it needs --format github or gitlab.", param_hint="--shares")
    entries = load_plan(file, names or [], shard=shard).entries
    if style is Format.JSON:
        print_json([listing.record(entry) for entry in entries])
    elif style is Format.TABLE:
        header, rows = listing.table(entries)
        print_table(header, rows)
        if listing.needs_legend(rows):
            print(f"\n{listing.LEGEND}")
        if notes := listing.fix_notes(entries):
            print("", *notes, sep="\n")
    else:
        if not shards and any(entry.torch_build for entry in entries):
            tell("Each extension's job builds its torch again; --shards N keeps them in one job.")
        if style is Format.GITHUB:
            print(fanout.github_matrix(entries, shards, shares))
        else:
            locked = lock_path(file).exists()
            print(fanout.gitlab_pipeline(entries, file, shards, locked=locked, shares=shares))
