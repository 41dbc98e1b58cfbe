"""Tells a compiler that the machine stopped from one that refused the code."""

import re

# A line of source that a message quotes is indented.
_KILLED = re.compile(
    r"^(?!\s)(?:.*(?:Killed|died due to signal 9|No space left on device)"
    r"|cc1\w*: out of memory|virtual memory exhausted)",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def is_machine_fault(code: int, output: str) -> bool:
    """Return whether a compile failed for a reason that must not decide the wheel's bytes."""
    # nvcc ends with 255 when ptxas refuses the code, so not every high code is a signal's.
    return code < 0 or code in (137, 143) or bool(code and _KILLED.search(without_colour(output)))
