"""Splits entries between machines. Every machine computes the same split on its own."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from builder.errors import InputError
from builder.matrix.syntax.refusal import shown
from builder.model.entry import Entry

# Rough costs, with an extension as 1. A further Python recompiles only torch's bindings.
_TORCH_COST = 30
_FURTHER_PYTHON_COST = 7
# The costliest shard may grow by this factor to keep entries that share objects together.
_TOLERANCE = 1.25

Group = list[Entry]


def parse_part(text: str, kind: str) -> tuple[int, int]:
    """Return I and N of the text `I/N`. `kind` is the word for such a part."""
    match = re.fullmatch(r" *([0-9]{1,9}) */ *([0-9]{1,9}) *", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(
            f"{shown(text)} is not a {kind}.",
            "Write I/N with I from 1 to N, as in 2/4. Add 1 to an index that starts at 0.",
        )
    return int(match[1]), int(match[2])


def shard(entries: Sequence[Entry], text: str) -> tuple[Entry, ...]:
    """Return shard I of N, for the text `I/N`, in the order of `entries`. It can be empty."""
    index, count = parse_part(text, "shard")
    parts = split(entries, count)
    return parts[index - 1] if index <= len(parts) else ()


def split(entries: Sequence[Entry], count: int) -> list[tuple[Entry, ...]]:
    """Split entries into at most `count` non-empty shards, whatever their order in the file.

    Entries that share compiled objects stay together unless that unbalances the shards too much.
    """
    wide = _groups(entries, _same_cpu_objects)
    narrow = _groups(entries, _same_but_python)
    if len(narrow) < count:
        narrow = _groups(entries, _same_torch_or_alone)
    parts = _distribute(narrow, count)
    together = _distribute(wide, count)
    if len(together) == len(parts) and _highest_cost(together) <= _TOLERANCE * _highest_cost(parts):
        parts = together
    position = {entry.id: index for index, entry in enumerate(entries)}
    return [tuple(sorted(part, key=lambda entry: position[entry.id])) for part in parts]


def _same_cpu_objects(entry: Entry) -> Hashable:
    toolchain = entry.base, entry.cuda, entry.gcc, entry.torch
    tree = entry.package, entry.source, entry.overlays, entry.patches
    return (
        toolchain,
        tree,
        entry.profile,
        entry.batch,
        entry.any_python,
        frozenset(entry.env.items()),
    )


def _same_but_python(entry: Entry) -> Hashable:
    return entry.name, entry.base, entry.cuda, entry.gcc, entry.torch, entry.arch


def _same_torch_or_alone(entry: Entry) -> Hashable:
    """Return a key that groups a torch's Python versions, but not an extension's.

    An extension's builds share little, so they are split up rather than leave a machine idle.
    """
    return _same_but_python(entry) if entry.builds_torch else entry.id


def _groups(entries: Sequence[Entry], key: Callable[[Entry], Hashable]) -> list[Group]:
    """Group entries by `key`. An extension always joins the group of the torch that it needs."""
    by_id = {entry.id: entry for entry in entries}
    groups: dict[Hashable, Group] = defaultdict(list)
    for entry in entries:
        groups[key(by_id.get(entry.torch_build or "", entry))].append(entry)
    return list(groups.values())


def _cost(group: Group) -> int:
    torches = [entry for entry in group if entry.builds_torch]
    first = len({_same_but_python(entry) for entry in torches})
    extensions = len(group) - len(torches)
    return first * _TORCH_COST + (len(torches) - first) * _FURTHER_PYTHON_COST + extensions


def _highest_cost(parts: list[Group]) -> int:
    return max(map(_cost, parts), default=0)


def _distribute(groups: list[Group], count: int) -> list[Group]:
    """Assign the groups to shards, the costliest first, each to the least loaded shard."""
    parts: list[Group] = [[] for _ in range(min(count, len(groups)))]
    loads = [(0, index) for index in range(len(parts))]
    for group in sorted(groups, key=lambda group: (-_cost(group), min(e.id for e in group))):
        load, index = loads[0]
        parts[index] += group
        heapq.heapreplace(loads, (load + _cost(group), index))
    return parts
