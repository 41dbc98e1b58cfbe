"""From a log to its first real error."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import compress, count
from pathlib import Path
from typing import IO

from builder.diagnose.catalog import UNKNOWN, Weight, load_catalog
from builder.diagnose.findings import Judge
from builder.diagnose.logs import Block, read_blocks
from builder.diagnose.patterns import Matcher, matcher
from builder.diagnose.ranking import Search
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
    search = Search()
    for block in read_blocks(stream, name):
        _search_block(block, search)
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


def _search_block(block: Block, search: Search) -> None:
    judge = _judge()
    # After a sign of success, every line counts again.
    restarts = search.weight and judge.sieve(Weight.DECISIVE)(block.lower)
    repeats: set[str] = set()
    for index, raw in _sifted(block, judge.sieve(Weight.NOTHING if restarts else search.weight)):
        if raw in repeats:
            continue
        text = judge.bare(raw)
        if judge.is_success(text):
            search.survive()
            repeats.clear()
        elif search.weight < Weight.DECISIVE:
            if finding := judge.judge(text, block, index):
                search.add(finding)
            if judge.read(text).warns:
                repeats.add(raw)


def _sifted(block: Block, passes: Matcher) -> Iterator[tuple[int, str]]:
    """The few lines of a block that are worth judging."""
    if not passes(block.lower):
        return
    lower = block.lower.split("\n")
    distinct = list(dict.fromkeys(lower))
    wanted: set[str] = set()
    # A call costs as much as 200 bytes do, so lines go in batches first.
    for start in range(0, len(distinct), _BATCH):
        batch = distinct[start : start + _BATCH]
        if passes("\n".join(batch)):
            wanted.update(filter(passes, batch))
    for index in compress(count(), map(wanted.__contains__, lower)):
        line = block.lines[index]
        if "\r" in line:
            # A progress bar redraws its line after a carriage return.
            yield from ((index, part) for part in line.split("\r") if passes(part.lower()))
        else:
            yield index, line
