"""The entry point: gathers the commands, and turns errors into exit codes."""

import errno
import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Annotated, Any, Literal

import typer

from builder.cli import commands
from builder.cli.output import tell
from builder.errors import FREE_ROOM, INTERRUPTED, DiskError, InputError, TorchbuildError

_VERBOSE = "Log what is fetched, run and reused."
_RUNTIME = "What runs the containers. By default Docker, or Apptainer if no engine answers."
_WITH_CONTAINERS = ("build", "bundle", "clean", "doctor", "install", "lock", "rebuild", "shell")


def _print_version(wanted: bool) -> None:
    if wanted:
        from builder.model.installed import version

        print(f"torchbuild {version()}")
        raise typer.Exit


def _be_verbose(wanted: bool) -> None:
    if wanted:
        from builder.cli.verbose import show_debug_records

        show_debug_records()


def _choose_runtime(name: str | None) -> None:
    if name:
        from builder.model.settings import choose_runtime

        choose_runtime(name)


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
    verbose: Annotated[
        bool,
        typer.Option("--verbose", "-v", callback=_be_verbose, expose_value=False, help=_VERBOSE),
    ] = False,
    runtime: Annotated[
        Literal["docker", "apptainer"] | None,
        typer.Option(callback=_choose_runtime, expose_value=False, help=_RUNTIME),
    ] = None,
) -> None:
    """Build PyTorch and its CUDA extensions in containers, reproducibly."""


def make_app() -> Any:
    """Gather the commands, and give them the root's `--verbose` and `--runtime`.

    Command modules import the rest of the package lazily, which keeps `--help` quick.
    """
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    app.callback()(_root)
    matrix = typer.Typer(no_args_is_help=True, help="Work on the entries of a matrix file.")
    app.add_typer(matrix, name="matrix")
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        group = matrix if module.name.startswith("matrix_") else app
        group.command(module.name.removeprefix("matrix_"))(command)
    root: Any = typer.main.get_command(app)
    for command in (*root.commands.values(), *root.commands["matrix"].commands.values()):
        shared = ("verbose", "runtime") if command.name in _WITH_CONTAINERS else ("verbose",)
        command.params += [option for option in root.params if option.name in shared]
    return root


def main() -> None:
    # Python's default would search the imported modules for garbage hundreds of times.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        make_app()(prog_name="torchbuild")
    except TorchbuildError as error:
        tell(str(error))
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        tell(f"{where}{error.strerror or error}.")
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            tell(f"  {FREE_ROOM}")
            sys.exit(DiskError.exit_code)
        sys.exit(InputError.exit_code)
