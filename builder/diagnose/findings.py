"""Judges one line of a log, with the lines around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from builder.diagnose.catalog import UNKNOWN, Catalog, Cause, Rule, Weight
from builder.diagnose.logs import Block
from builder.diagnose.patterns import Matcher, any_of, matcher, sieve
from builder.model.manifest import Diagnosis

_OWN_ERROR = re.compile(r"torchbuild: error: \[([a-z0-9-]+)\] *(.*)")
_FRAME = re.compile(r'File ".*", line \d+')
_CMAKE_HEADING = re.compile(r"CMake (Error|(Deprecation )?Warning)\b")
_CMAKE_END = re.compile(r"-- |Call Stack|Traceback|\[ *\d|CMake (Error|Warning)|ninja:|make\b")
_CMAKE_STATUS = re.compile(r"^-- |\s-- [A-Z]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUOTED = 600
_NEAR = 12
_GROUP = 16


@dataclass(frozen=True)
class Finding:
    weight: Weight
    cause: Cause
    line: int
    text: str
    rule: Rule | None = None

    def diagnosis(self) -> Diagnosis:
        text = _CONTROL.sub(" ", self.text)
        if len(text) > _QUOTED:
            text = f"{text[: _QUOTED // 2]} ... {text[-_QUOTED // 2 :]}"
        fix = self.rule.fix_for(text) if self.rule else self.cause.fix
        return Diagnosis(cause=self.cause.id, line=self.line, text=text, fix=fix)


class Reading(NamedTuple):
    """What a line says by itself."""

    rules: tuple[Rule, ...]
    weight: Weight
    """Its weight if none of the rules applies."""
    warns: bool


class Judge:
    """The catalog's patterns, ready to apply."""

    def __init__(self, catalog: Catalog) -> None:
        wording = catalog.wording
        self._catalog = catalog
        self._prefix = re.compile(rf"(?:\s*(?:{any_of(wording.prefixes)}))*")
        self._is_noise = matcher(any_of(wording.noise))
        self._is_warning = matcher(any_of(wording.warning))
        self._is_boundary = matcher(any_of(wording.boundary))
        self._groups = [
            (sieve(*(rule.signature.match for rule in rules)), rules)
            for start in range(0, len(catalog.rules), _GROUP)
            if (rules := catalog.rules[start : start + _GROUP])
        ]
        self._plain_kinds = {
            Weight.DECISIVE: any_of((*wording.located, _OWN_ERROR.pattern)),
            Weight.SUMMARY: any_of(wording.summary),
            Weight.ERROR: any_of(wording.error),
        }
        self.is_success = matcher(any_of(wording.success))
        self.sieve = cache(self._sieve)
        # Logs repeat themselves.
        self.read = lru_cache(maxsize=256)(self._read)

    def _sieve(self, found: Weight) -> Matcher:
        """For the raw lines, in lower case, that can still change an answer of this weight."""
        patterns = [kind for weight, kind in self._plain_kinds.items() if weight > found]
        # A warning that is not the answer can still account for a later error.
        floor = found if found == Weight.DECISIVE else min(found, Weight.NOTE)
        patterns += [rule.signature.match for rule in self._catalog.rules if rule.weight > floor]
        return sieve(*patterns, *self._catalog.wording.success)

    def bare(self, line: str) -> str:
        """The line without timestamps and the like."""
        prefix = self._prefix.match(line, 0, 300)
        return line[prefix.end() if prefix else 0 :].strip()

    def _read(self, text: str) -> Reading:
        if self._is_noise(text):
            return Reading((), Weight.NOTHING, warns=False)
        rules = tuple(self._fitting(text))
        if self._is_warning(text):
            return Reading(rules, Weight.NOTHING, warns=True)
        kinds = (weight for weight, kind in self._plain_kinds.items() if matcher(kind)(text))
        return Reading(rules, next(kinds, Weight.NOTHING), warns=False)

    def _fitting(self, text: str) -> Iterator[Rule]:
        lower = text.lower()
        for rule in (rule for passes, rules in self._groups if passes(lower) for rule in rules):
            unless = rule.signature.unless
            if matcher(rule.signature.match)(text) and not (unless and matcher(unless)(text)):
                yield rule

    def judge(self, text: str, block: Block, index: int) -> Finding | None:
        """`text` is the bare form of `block.lines[index]`."""
        number = block.first + index
        if own := _OWN_ERROR.search(text):
            return Finding(Weight.DECISIVE, self._own_cause(own[1], block, index), number, own[2])
        if known := self._known(text, block, index):
            return known
        weight = self.read(text).weight
        if not weight or self._only_quoted(text, block, index):
            return None
        if weight == Weight.DECISIVE:
            return self._compiler_error(text, block, index)
        if weight == Weight.ERROR and text.endswith(":"):
            return self._message_below(text, block, index)
        return Finding(weight, self._catalog.causes[UNKNOWN], number, text)

    def _own_cause(self, name: str, block: Block, index: int) -> Cause:
        """torchbuild writes an error's own fix, indented, on the next line."""
        causes, below = self._catalog.causes, block.below(index)[0]
        fix = causes[name].fix if name in causes else "Correct what the message names."
        if re.match(r"  \S", below):
            fix = below.strip()
        return causes[UNKNOWN].model_copy(update={"id": name, "fix": fix})

    def _known(self, text: str, block: Block, index: int) -> Finding | None:
        rules, _, warns = self.read(text)
        for rule in rules:
            if rule.signature.near and not self._is_near(rule.signature.near, block, index):
                continue
            weight = rule.weight
            if weight == Weight.DECISIVE and (warns or self._only_quoted(text, block, index)):
                # CMake's status lines report every optional thing that it does not find.
                if rule.cause.id == UNKNOWN or _CMAKE_STATUS.search(text):
                    continue
                weight = Weight.WARNING
            return Finding(weight, rule.cause, block.first + index, text, rule)
        return None

    def _is_near(self, pattern: str, block: Block, index: int) -> bool:
        around = (*block.above(index)[-_NEAR:], block.lines[index], *block.below(index)[:_NEAR])
        return any(map(matcher(pattern), around))

    def _only_quoted(self, text: str, block: Block, index: int) -> bool:
        """Whether the line is source code in a traceback, or the body of a CMake warning."""
        above = block.above(index)
        if above and _FRAME.search(above[-1]) and not re.match(r"[\w.]+(:|$)", text):
            return not self.read(text).weight
        if _CMAKE_END.match(text) or not any("CMake" in line for line in above[-_NEAR:]):
            return False
        for line in reversed(above[-_NEAR:]):
            if heading := _CMAKE_HEADING.search(line):
                return heading[1] != "Error" and self._indent(block.lines[index]) > self._indent(
                    line
                )
            if _CMAKE_END.match(self.bare(line)):
                break
        return False

    def _indent(self, line: str) -> int:
        return line.find(self.bare(line))

    def _compiler_error(self, text: str, block: Block, index: int) -> Finding:
        """A later message of the same compiler run often shows the cause better."""
        lines = map(self.bare, block.below(index))
        following = takewhile(lambda line: not self._is_boundary(line), lines)
        for later, line in enumerate(following, index + 1):
            for rule in self.read(line).rules:
                telling = rule.weight == Weight.DECISIVE and rule.cause.id != UNKNOWN
                if telling and not rule.signature.near and not self.read(line).warns:
                    return Finding(rule.weight, rule.cause, block.first + later, line, rule)
        for cause in self._catalog.causes.values():
            if cause.within and any(map(matcher(cause.within), (text, *block.above(index)[-3:]))):
                return Finding(Weight.DECISIVE, cause, block.first + index, text)
        return Finding(Weight.DECISIVE, self._catalog.causes[UNKNOWN], block.first + index, text)

    def _message_below(self, heading: str, block: Block, index: int) -> Finding:
        """CMake and some exceptions put their message, wrapped, under a heading."""
        lines = map(self.bare, block.below(index)[:_NEAR])
        body = list(takewhile(lambda line: not _CMAKE_END.match(line), lines))
        text = " ".join(" ".join((heading, *body)).split())
        if not any(self.read(line).rules for line in body) and (
            known := self._known(text, block, index)
        ):
            return known
        paragraph = " ".join((heading, *takewhile(bool, body[:4])))
        return Finding(Weight.ERROR, self._catalog.causes[UNKNOWN], block.first + index, paragraph)
