"""Shows a run's events as plain lines."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from builder.cli.output import printable, tell
from builder.model.events import Event, Finished, Note, Progress, Stage
from builder.model.manifest import TORCH_NOT_BUILT
from builder.model.sizes import show_size, show_time

_QUIET_SECONDS = 30


def show_amount(progress: Progress) -> str:
    if progress.unit == "steps":
        return f"{progress.done}/{progress.total}"
    return show_size(progress.done) + (f" of {show_size(progress.total)}" if progress.total else "")


def describe_end(event: Finished) -> str:
    """Describe an entry's outcome, with what to do about a failure."""
    outcome, failure, took = event.outcome, event.failure, show_time(event.outcome.seconds)
    if outcome.cause == TORCH_NOT_BUILT:
        return (
            f"skipped ({outcome.cause})\n  It is locked, but its torch has no wheel to compile "
            "against yet. Build that torch, and run this again."
        )
    if outcome.status == "skipped":
        return f"skipped ({outcome.cause})"
    if outcome.status == "rehearsed":
        return f"rehearsed in {took}. Without --rehearse, it builds from here."
    if outcome.status == "shared":
        return f"shared in {took}. When all shares have ended, build without --share."
    if outcome.status == "cached" and not outcome.wheels:
        return "cached: its wheel is already built, so there is nothing to rehearse"
    if failure is None:
        how = f"built in {took}" if outcome.status == "built" else "cached"
        folder = event.log.parent.parent if event.log else ""
        return f"{how}: {os.path.join(folder, outcome.wheels[0])}"
    where = f"{event.log}:{failure.line}: " if event.log and failure.line else ""
    lines = [f"failed ({failure.cause})", where + failure.text, failure.fix]
    if event.log:
        lines.append(f"The log is {event.log}. To look around: torchbuild shell {outcome.id}")
    return "\n  ".join(filter(None, lines))


@dataclass
class _Activity:
    """What an entry is doing. `started` and `shown` are readings of the clock."""

    stage: str | None
    """None if the entry is not known to be running."""
    started: float
    shown: float
    progress: Progress | None = None

    def describe(self, now: float) -> str:
        progress = self.progress
        text = f"{progress.label} {show_amount(progress)}" if progress else self.stage
        return f"{text}, {show_time(now - self.started)} so far"


class Lines:
    """Shows events as lines. Progress is throttled, so a CI log is short but never looks stuck."""

    def __init__(
        self, write: Callable[[str], None] = tell, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._write = write
        self._clock = clock
        self._guard = threading.Lock()
        self._activities: dict[str, _Activity] = {}

    def _show(self, entry: str, text: str) -> None:
        self._write(printable(f"{entry}: {text}" if entry else text))

    def _show_if_quiet(self, entry: str) -> None:
        activity, now = self._activities[entry], self._clock()
        if now - activity.shown >= _QUIET_SECONDS:
            activity.shown = now
            self._show(entry, activity.describe(now))

    def _start(self, stage: Stage) -> None:
        if (current := self._activities.get(stage.entry)) and current.stage == stage.name:
            current.progress = None
            return
        # No event ends a lock that no build follows, but the next stage of any entry implies it.
        for activity in self._activities.values():
            if activity.stage == "lock":
                activity.stage = None
        now = self._clock()
        self._activities[stage.entry] = _Activity(stage.name, now, now)
        self._show(stage.entry, stage.name)

    def __call__(self, event: Event) -> None:
        with self._guard:
            if isinstance(event, Finished):
                self._activities.pop(event.entry, None)
                self._show(event.entry, describe_end(event))
            elif isinstance(event, Note):
                self._show(event.entry, f"warning: {event.text}" if event.warning else event.text)
            elif isinstance(event, Stage):
                self._start(event)
            else:
                now = self._clock()
                self._activities.setdefault(event.entry, _Activity(None, now, now)).progress = event
                self._show_if_quiet(event.entry)

    def tick(self) -> None:
        """Show the latest progress of each running entry that has been quiet for a while.

        A compile reports only when a file is finished, and one file can take minutes.
        """
        with self._guard:
            for entry, activity in self._activities.items():
                if activity.stage:
                    self._show_if_quiet(entry)
