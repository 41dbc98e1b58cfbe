"""The known causes of failures, and the signatures that reveal them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from ruamel.yaml import YAML

from builder.diagnose.patterns import any_of
from builder.model.value import Value

UNKNOWN = "unknown"

_FOLDER = Path(__file__).with_name("signatures")


class Weight(IntEnum):
    """How well a line accounts for a failure. The first of the heaviest lines is the answer."""

    NOTHING = 0
    NOTE = 1
    SUMMARY = 2
    WARNING = 3
    ERROR = 4
    DECISIVE = 5


class Signature(Value):
    match: str
    near: str | None = None
    unless: str | None = None
    fix: str | None = None


class Cause(Value):
    """docs/reference/causes.md describes the fields."""

    id: str
    meaning: str
    fix: str
    sources: tuple[str, ...]
    errors: tuple[Signature | str, ...] = ()
    headers: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    linked: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    warnings: tuple[Signature | str, ...] = ()
    notes: tuple[Signature | str, ...] = ()
    symptoms: str | None = None
    explains: tuple[str, ...] = ()
    within: str | None = None
    passing: bool = False


class _CauseFile(Value):
    version: Literal[1]
    causes: tuple[Cause, ...]


class Wording(Value):
    """The kinds of line that every log has; `signatures/lines.yaml` describes each."""

    version: Literal[1]
    files: tuple[str, ...]
    prefixes: tuple[str, ...]
    noise: tuple[str, ...]
    warning: tuple[str, ...]
    located: tuple[str, ...]
    error: tuple[str, ...]
    summary: tuple[str, ...]
    success: tuple[str, ...]
    boundary: tuple[str, ...]
    missing: dict[Literal["headers", "symbols", "linked", "libraries"], tuple[str, ...]]


@dataclass(frozen=True)
class Rule:
    cause: Cause
    signature: Signature
    weight: Weight

    def fix_for(self, line: str) -> str:
        if not self.signature.fix:
            return self.cause.fix
        found = re.search(self.signature.match, line, re.IGNORECASE)
        return found.expand(self.signature.fix) if found else self.cause.fix


@dataclass(frozen=True)
class Catalog:
    wording: Wording
    causes: dict[str, Cause]

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """In the order to try them. A signature that needs its context is the more specific."""
        rules = [rule for cause in self.causes.values() for rule in self._rules_of(cause)]
        return tuple(sorted(rules, key=lambda rule: rule.signature.near is None))

    def _rules_of(self, cause: Cause) -> Iterator[Rule]:
        missing = [
            any_of(forms).replace("NAME", f"(?:{any_of(names)})")
            for kind, forms in self.wording.missing.items()
            if (names := getattr(cause, kind))
        ]
        for weight, signatures in (
            (Weight.DECISIVE, (*cause.errors, *missing)),
            (Weight.WARNING, cause.warnings),
            (Weight.NOTE, cause.notes),
        ):
            for item in signatures:
                yield Rule(cause, Signature(match=item) if isinstance(item, str) else item, weight)


@cache
def load_catalog() -> Catalog:
    wording = Wording.model_validate(_read("lines"))
    files = (_CauseFile.model_validate(_read(name)) for name in wording.files)
    return Catalog(wording, {cause.id: cause for file in files for cause in file.causes})


def _read(name: str) -> Any:
    return YAML(typ="safe").load(_FOLDER / f"{name}.yaml")
