"""Runs a package's build command only as far as is needed to learn its compiler calls."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from builder.guest import recording
from builder.guest.build import configure_summary, gpu_question, snapshot
from builder.guest.places import RAW, fail, project_folder
from builder.guest.rehearse.configuring import BuildTool, run_until_build


def configure(
    command: Sequence[str], entry: Mapping[str, Any], *, despite_placeholders: bool = False
) -> BuildTool | None:
    """Run the command until cmake's build starts. setuptools' compiles are only recorded.

    With `despite_placeholders`, it may fail after a link, as it does if it loads its own module.
    """

    def show(line: bytes) -> None:
        if problem := configure_summary.echo(line, entry["must_configure"]):
            fail(*problem)

    dry = {} if entry["builds_torch"] else {recording.VARIABLE: "1"}
    try:
        ended = run_until_build(command, project_folder(entry), os.environ | dry, show)
    finally:
        shutil.rmtree(RAW, ignore_errors=True)
    if gpu_question.answer_yes(entry):
        snapshot.take()
        return configure(command, entry, despite_placeholders=despite_placeholders)
    if isinstance(ended, BuildTool):
        return ended
    if ended and not (despite_placeholders and recording.LINKS.exists()):
        sys.exit(ended)
    return None


@contextmanager
def undoing_dry_pass(entry: Mapping[str, Any]) -> Iterator[None]:
    """Afterwards, undo an extension's dry pass, which leaves placeholders. cmake's work is kept."""
    if entry["builds_torch"]:
        yield
        return
    snapshot.forget_objects(entry["subdirectory"])
    snapshot.take()
    try:
        yield
    finally:
        if any(recording.CALLS.iterdir()):
            snapshot.restore()
        snapshot.drop()
