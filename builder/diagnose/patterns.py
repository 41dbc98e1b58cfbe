"""Regular expressions that are safe and quick on logs of any size.

`re` backtracks, and tries the branches of an alternation one by one: hundreds of signatures take it
minutes on a large log. pydantic's pattern check runs on Rust's regex crate, which takes one pass
in linear time. Patterns keep to the syntax that both share, so `re` can still extract groups.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache

from pydantic_core import SchemaValidator, core_schema

Matcher = Callable[[str], bool]

# The Unicode forms of these are far larger, and `\b` would turn the fast automaton off.
_ASCII = {r"\b": r"(?-u:\b)", r"\w": "[[:word:]]", r"\d": "[0-9]", r"\s": "[[:space:]]"}
_ESCAPE = re.compile(r"\\.")
_ANCHOR = re.compile(r"\\.|\[(?:\\.|[^]\\])+\]|([$^])")


@cache
def matcher(pattern: str) -> Matcher:
    """Tells whether a text holds the pattern, in any case. `^` and `$` match at each line."""
    ascii_only = _ESCAPE.sub(lambda escape: _ASCII.get(escape[0], escape[0]), pattern)
    schema = core_schema.str_schema(pattern=f"(?im){ascii_only}", regex_engine="rust-regex")
    return SchemaValidator(schema).isinstance_python


def any_of(patterns: Iterable[str]) -> str:
    return "|".join(f"(?:{pattern})" for pattern in patterns)


def unanchored(pattern: str) -> str:
    """The pattern for a raw line, which can still have a prefix and trailing blanks."""
    loose = {"^": r"(?:^|[\s\]|>:│×▶])", "$": r"\s*$"}  # noqa: RUF001
    return _ANCHOR.sub(lambda found: loose[found[1]] if found[1] else found[0], pattern)
