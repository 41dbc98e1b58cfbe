"""Source changes that old releases are known to need."""

from collections.abc import Mapping
from functools import cache
from typing import Literal

from builder.compat.recipes_rules import When, read_table
from builder.model.entry import Edit, Entry
from builder.model.value import Value


class Fix(Value):
    """`switches` and `skip_submodules` are already part of the recipe that holds the fix."""

    name: str
    reason: str
    source: str
    when: When
    patches: tuple[Edit, ...] = ()
    switches: dict[str, bool] = {}
    skip_submodules: tuple[str, ...] = ()


class FixTable(Value):
    version: Literal[1]
    fixes: tuple[Fix, ...]


def fixes_for(entry: Entry, switches: Mapping[str, bool]) -> tuple[Fix, ...]:
    if not entry.known_fixes or not entry.builds_torch:
        return ()
    return tuple(
        fix
        for fix in all_fixes()
        if fix.name not in entry.skip_fixes and fix.when.holds(entry, switches)
    )


@cache
def all_fixes() -> tuple[Fix, ...]:
    return FixTable.model_validate(read_table("fixes.yaml")).fixes
