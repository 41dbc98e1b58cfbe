from typing import Annotated

import typer

from builder.cli.options import Json
from builder.cli.output import print_json, print_table, tell
from builder.errors import InputError


def command(
    kinds: Annotated[
        list[str] | None,
        typer.Argument(
            help="trees (the default), images, compiler-cache, downloads, wheels or jobs.",
            show_default=False,
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Remove every kind.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the sizes.")] = False,
    json: Json = False,
) -> None:
    """Show what torchbuild holds, and remove it. Output folders are never touched."""
    from builder.cli.reporting import Lines
    from builder.model.sizes import show_size
    from builder.pipeline.cleaning import KINDS, clean

    if unknown := sorted(set(kinds or ()) - set(KINDS)):
        raise InputError(f"torchbuild holds no {unknown[0]!r}.", f"Choose from {', '.join(KINDS)}.")
    chosen = KINDS if everything else kinds or ["trees"]
    tallies = clean(() if dry_run else chosen, Lines())
    if json:
        print_json(tallies)
    else:
        rows = [(each.kind, show_size(each.size), show_size(each.removed)) for each in tallies]
        print_table(("KIND", "SIZE", "REMOVED"), rows)
    if not dry_run and any(each.in_use and each.kind in chosen for each in tallies):
        tell("A build is running, so what it may need was kept.")
