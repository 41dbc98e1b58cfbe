"""Estimates a whole compile from the few files that a rehearsal compiled."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from builder.guest.rehearse.sampling import Call

_SEVERAL_FILES, _MANY_FILES = 10, 50


@dataclass(frozen=True)
class Trial:
    """One compile of the sample."""

    call: Call
    failure: bytes | None
    """Its output, if it failed."""
    seconds: float
    """Processor time, which does not grow while it waits for a slot."""
    memory: int
    """The peak of its largest process, in bytes."""


def typical(calls: Sequence[Call]) -> list[Call]:
    """Choose a file of each language that has several, or two of many, spread over their list.

    The rest of the sample is of small files, and would make the estimate far too low.
    """
    by_language = defaultdict(list)
    for call in sorted(calls, key=lambda call: call.output):
        by_language[call.language].append(call)
    chosen = []
    for group in by_language.values():
        count = (len(group) >= _SEVERAL_FILES) + (len(group) >= _MANY_FILES)
        chosen += [group[len(group) * (index + 1) // (count + 1)] for index in range(count)]
    return chosen


def describe(trials: Sequence[Trial], calls: Sequence[Call], jobs: int) -> str:
    """Say how long all `calls` take and how much memory they need, if they are like `trials`."""

    def seconds(language: str) -> float:
        own = [trial for trial in trials if trial.call.language == language]
        return mean(trial.seconds for trial in own or trials)

    counts = Counter(call.language for call in calls)
    minutes = sum(count * seconds(language) for language, count in counts.items()) / 60
    jobs, gigabytes = min(jobs, len(calls)), max(trial.memory for trial in trials) / 1e9
    return (
        f"roughly {max(minutes / jobs, 1):.0f} min and {gigabytes * jobs:.1f} GB with {jobs} at a "
        f"time; a compiler took up to {gigabytes:.1f} GB"
    )
