"""From a log to its first real error."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import compress, count
from pathlib import Path
from typing import IO

from builder.diagnose.catalog import UNKNOWN, Weight, load_catalog
from builder.diagnose.findings import Finding, Judge
from builder.diagnose.logs import Block, read_blocks
from builder.diagnose.patterns import Matcher, matcher
from builder.model.manifest import Diagnosis

NO_ERROR = Diagnosis(
    cause=UNKNOWN,
    fix="The log shows no error. Capture standard error too, as in `COMMAND > build.log 2>&1`.",
)

_BATCH = 24
_STEP = re.compile(r"\[\d+/\d+\] ")
_COMMAND = re.compile(
    r"(cd|:) .*&& |\S*(nvcc|cc|[cg]\+\+|clang|ccache|cmake|python)[\d.-]* +\S*[-/]"
)


def explain_file(path: Path) -> Diagnosis:
    with path.open("rb") as stream:
        return explain_stream(stream, str(path))


def explain_stream(stream: IO[bytes], name: str) -> Diagnosis:
    judge, search = _judge(), _Search()
    for block in read_blocks(stream, name):
        # After a sign of success, every line counts again.
        restarts = search.weight and judge.sieve(Weight.DECISIVE)(block.lower)
        for index, raw in _sifted(
            block, judge.sieve(Weight.NOTHING if restarts else search.weight)
        ):
            text = judge.bare(raw)
            if judge.is_success(text):
                search.survive()
            elif search.weight < Weight.DECISIVE and (finding := judge.judge(text, block, index)):
                search.add(finding)
    answer = search.answer()
    return answer.diagnosis() if answer else NO_ERROR


def failed_command(path: Path) -> str | None:
    """The first command that ninja or setuptools reports as failed, if the log shows it."""
    judge = _judge()
    failure = matcher(r"FAILED: |error: command '.*' failed")
    command = None
    with path.open("rb") as stream:
        for block in read_blocks(stream, str(path)):
            if not failure(block.text):
                command = _last_command(block.lines) or command
                continue
            index = next(index for index, line in enumerate(block.lines) if failure(line))
            if "FAILED: " in block.lines[index]:
                echoed = judge.bare(block.below(index)[0])
                return _last_command([echoed]) or _last_command(block.above(index)[-1:])
            return _last_command(block.lines[:index]) or command
    return None


def _last_command(lines: list[str]) -> str | None:
    for line in filter(matcher(r" -[co] | && "), reversed(lines)):
        text = _STEP.sub("", _judge().bare(line), count=1)
        if _COMMAND.match(text):
            return text
    return None


@cache
def _judge() -> Judge:
    return Judge(load_catalog())


def _sifted(block: Block, passes: Matcher) -> Iterator[tuple[int, str]]:
    """The few lines of a block that are worth judging."""
    if not passes(block.lower):
        return
    lower = block.lower.split("\n")
    # A call costs as much as 200 bytes do, so lines go in batches first.
    for start in range(0, len(lower), _BATCH):
        batch = lower[start : start + _BATCH]
        if passes("\n".join(batch)):
            for index in compress(count(start), map(passes, batch)):
                # A progress bar redraws its line after a carriage return.
                parts = block.lines[index].split("\r")
                yield from ((index, part) for part in parts if passes(part.lower()))


class _Search:
    """The best finding since the last sign of success, and the best one before it."""

    def __init__(self) -> None:
        self.weight = Weight.NOTHING
        self._best: Finding | None = None
        self._survived: Finding | None = None
        self._warnings: dict[str, Finding] = {}

    def add(self, finding: Finding) -> None:
        weight = finding.weight
        if weight == Weight.WARNING:
            self._warnings.setdefault(finding.cause.id, finding)
        elif weight >= Weight.ERROR and (warning := self._warning_behind(finding)):
            finding, weight = warning, Weight.DECISIVE
        if weight > self.weight:
            self._best, self.weight = finding, weight

    def _warning_behind(self, error: Finding) -> Finding | None:
        """The earlier warning of which this error is only a symptom."""
        for warning in self._warnings.values():
            cause = warning.cause
            vague = error.cause.id == UNKNOWN and error.weight == Weight.ERROR
            open_to_it = vague or error.cause.id in cause.explains
            if open_to_it and cause.symptoms and matcher(cause.symptoms)(error.text):
                return warning
        return None

    def survive(self) -> None:
        best = self._best
        if best and best.weight != Weight.SUMMARY and not best.cause.passing:
            self._survived = max(best, self._survived or best, key=lambda found: found.weight)
        self._best, self.weight = None, Weight.NOTHING
        self._warnings.clear()

    def answer(self) -> Finding | None:
        if self.weight >= Weight.WARNING or not self._survived:
            return self._best
        return self._survived if self._survived.weight > self.weight else self._best
