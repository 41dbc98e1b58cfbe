"""Finds the least change that makes a combination work."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from builder.compat.combination import Combination, Finding
from builder.compat.official import all_wheels, wheels_of
from builder.compat.releases import nearest_release, releases
from builder.compat.resolve import (
    cudnn_picks,
    default_arch,
    default_cuda,
    default_cudnn,
    default_gcc,
    default_python,
)
from builder.compat.rules.arch import arch_findings
from builder.compat.rules.cuda import pair_findings, supply_findings
from builder.compat.rules.cudnn import cudnn_findings
from builder.compat.rules.gcc import gcc_findings
from builder.compat.rules.python import python_findings
from builder.compat.systems import base_cudnn, base_images, gcc_versions
from builder.compat.toolkits import is_packaged, nearest_toolkit, toolkits
from builder.compat.versions import numbers, series
from builder.model.arch import Arch
from builder.model.entry import NONE

Changes = dict[str, str | list[str]]

# How much people mind changing each field. `variant` is another CUDA build of the same torch.
_COST = {"gcc": 2, "cudnn": 2, "base": 3, "variant": 4, "python": 5, "cuda": 6, "torch": 14}
_LAST_RESORT = 20
"""The cost of going without cuDNN, or without CUDA."""


class _Field(NamedTuple):
    """A field that is chosen on its own, once torch, CUDA and the base are."""

    name: str
    rules: Callable[[Combination], Iterator[Finding]]
    default: Callable[[Combination], str]
    others: Callable[[Combination], list[str]]


class Goal(NamedTuple):
    """What a proposal may still be warned about."""

    tolerated: frozenset[Finding]
    defaulted: frozenset[str]
    lenient_but: str | None = None
    """When set, any warning is tolerated that has another cause."""

    def accepts(self, findings: Iterable[Finding], c: Combination) -> bool:
        return all(
            found.cause in c.ignored
            or found in self.tolerated
            or (found.severity == "warning" and self.lenient_but not in (None, found.cause))
            for found in findings
        )


@cache
def nearest(c: Combination, goal: Goal, cause: str) -> Changes | None:
    """The fields to type anew. The archs are the point of a build, so they go last."""
    kept = () if "arch" in goal.defaulted else c.arch
    lenient = goal._replace(lenient_but=cause)
    for arch in dict.fromkeys(_arch_lists(c, kept)):
        for aim in (goal, lenient):
            if (changes := _search(c._replace(arch=arch), aim)) is not None:
                return changes if arch == kept else {**changes, "arch": list(map(str, arch))}
    return None


def _arch_lists(c: Combination, kept: tuple[Arch, ...]) -> Iterator[tuple[Arch, ...]]:
    yield kept
    if not c.uses_cuda or not kept:
        return
    kit = nearest_toolkit(c.cuda)
    if able := tuple(arch for arch in kept if kit.compiles(arch)):
        yield able
    plain = [arch for arch in kit.targets if not arch.suffix]
    yield (max([plain[0], *(arch for arch in plain if arch <= kept[-1])]),)
    yield default_arch(c)


def _search(c: Combination, goal: Goal) -> Changes | None:
    best: tuple[float, Changes] | None = None
    bare = c._replace(gcc="", python="", cudnn="", base=None)
    for cost, torch, cuda in _pairs(c.torch, c.cuda, c.official, c.compiles_torch):
        if best and cost >= best[0]:
            break
        if not _compiles(cuda, c.arch) and not (c.ignored or cuda == c.cuda):
            continue
        if not goal.accepts(_pair_findings(bare._replace(torch=torch, cuda=cuda)), c):
            continue
        for extra, base in _bases(c, cuda):
            found = _complete(c, c._replace(torch=torch, cuda=cuda, base=base), goal)
            if found and (best is None or cost + extra + found[0] < best[0]):
                best = cost + extra + found[0], found[1]
    return best[1] if best else None


@cache
def _compiles(cuda: str, archs: tuple[Arch, ...]) -> bool:
    return all(map(nearest_toolkit(cuda).compiles, archs))


@cache
def _pair_findings(c: Combination) -> tuple[Finding, ...]:
    return (*pair_findings(c), *arch_findings(c))


@cache
def _pairs(torch: str, cuda: str, official: bool, source: bool) -> list[tuple[float, str, str]]:
    """Every torch and CUDA worth trying, the cheapest change first."""
    steps = list(releases())
    here = steps.index(series(nearest_release(torch).last))
    torches: dict[str, float] = {}
    if official or source:
        names = [w.spelling for w in all_wheels()] if official else []
        for name in names or [release.last for release in releases().values()]:
            torches[name] = _COST["torch"] + abs(steps.index(series(name)) - here)
    if official:
        torches |= {wheel.spelling: _COST["variant"] for wheel in wheels_of(torch)}
    torches[torch] = 0

    cudas: dict[str, float] = {}
    if cuda != NONE:
        order = list(toolkits())
        place = order.index(nearest_toolkit(cuda).version)
        cudas = {name: _COST["cuda"] + abs(at - place) / 10 for at, name in enumerate(order)}
        if not official and not source:
            cudas[NONE] = _LAST_RESORT
    cudas[cuda] = 0
    return sorted((a + b, name, kit) for name, a in torches.items() for kit, b in cudas.items())


def _bases(c: Combination, cuda: str) -> Iterator[tuple[float, str | None]]:
    """An image holds one CUDA, so another CUDA needs another image."""
    if c.base is None or c.has_installer or cuda in (c.cuda, NONE):
        yield 0, c.base
    if c.base or not is_packaged(cuda) or cuda == c.cuda:
        for image in base_images(cuda):
            yield _COST["base"] + (c._replace(base=image).system != c.system) / 100, image


def _complete(old: Combination, c: Combination, goal: Goal) -> tuple[float, Changes] | None:
    """Chooses gcc, Python and cuDNN for a given torch, CUDA and base."""
    if not goal.accepts(supply_findings(c), c):
        return None
    cost = 0.0
    changes: Changes = {
        field: getattr(c, field)
        for field in ("cuda", "torch", "base")
        if getattr(c, field) != getattr(old, field)
    }
    judged = c if c.arch or not c.uses_cuda else c._replace(arch=default_arch(c))
    for field in _FIELDS:
        current = field.default(judged) if field.name in goal.defaulted else getattr(c, field.name)
        value = _working_value(field, current, judged, goal)
        if value is None:
            return None
        loses_cudnn = field.name == "cudnn" and value == NONE and old.cudnn != NONE
        if value != current or loses_cudnn:
            changes[field.name] = value
            cost += _LAST_RESORT if loses_cudnn else _COST[field.name]
    # An omitted CUDA is chosen anew from what is typed, and could come out as another.
    if "cuda" in goal.defaulted:
        omitted = dict.fromkeys(goal.defaulted & {"gcc", "cudnn"}, "")
        if default_cuda(c.with_fields(omitted | changes)) != c.cuda:
            changes["cuda"] = c.cuda
    return cost, changes


def _working_value(field: _Field, current: str, c: Combination, goal: Goal) -> str | None:
    def works(value: str) -> bool:
        return goal.accepts(field.rules(c.with_fields({field.name: value})), c)

    return current if works(current) else next(filter(works, field.others(c)), None)


def _by_distance(versions: Iterable[str], to: str) -> list[str]:
    def value(version: str) -> int:
        major, minor, *_ = (*numbers(version), 0, 0)
        return major * 100 + minor

    return sorted(versions, key=lambda version: abs(value(version) - value(to)))


def _gccs(c: Combination) -> list[str]:
    return _by_distance(gcc_versions(c.system, c.cuda), c.gcc)


def _pythons(c: Combination) -> list[str]:
    span = nearest_release(c.torch).python
    return _by_distance((span.low, span.high), c.python)


def _cudnns(c: Combination) -> list[str]:
    in_base = base_cudnn(c.base)
    return [*([in_base] if in_base else cudnn_picks(c.cuda)), NONE]


_FIELDS = (
    _Field("python", python_findings, default_python, _pythons),
    _Field("gcc", gcc_findings, default_gcc, _gccs),
    _Field("cudnn", cudnn_findings, default_cudnn, _cudnns),
)
