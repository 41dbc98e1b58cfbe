"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DEFAULT_MATRIX = Path("matrix.yaml")

MatrixFile = Annotated[Path, typer.Option("--file", "-f", help="The matrix file.")]
Names = Annotated[
    list[str] | None, typer.Argument(help="Build names, entry ids or globs.", show_default=False)
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
Shard = Annotated[
    str | None, typer.Option("--shard", metavar="I/N", help="Take only part I of N, from 1.")
]
Gpu = Annotated[
    Literal["auto", "on", "off"],
    typer.Option(help="Give containers the GPUs: if the engine can, always, or never."),
]
