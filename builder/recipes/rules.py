"""The two ways in which a recipe changes a build: a rule gives settings, and a fix mends source."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import AfterValidator

from builder.model.arch import Arch
from builder.model.entry import Diff, Edit, Entry, Patch
from builder.model.value import Value
from builder.recipes.rows import DATA, When

Command = Literal["setup.py", "pep517"]
_ARCHS = "{archs}"


def matching(pattern: str, what: str) -> AfterValidator:
    """Return a validator that refuses other text than `pattern` as not being `what`."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} is not {what}")
        return text

    return AfterValidator(check)


def _requirement(text: str) -> str:
    try:
        Requirement(text)
    except InvalidRequirement:
        raise ValueError(f"{text!r} is not a Python requirement, such as numpy<2") from None
    return text


PythonRequirement = Annotated[str, AfterValidator(_requirement)]
Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of a variable")]
AptPackage = Annotated[str, matching(r"[a-z0-9][a-z0-9+.-]*", "the name of a Debian package")]
ArchTemplate = Annotated[
    str,
    matching(r"([^{}]*\{(major|minor|suffix)\})+[^{}]*", "made of {major}, {minor} and {suffix}"),
]


class ArchSpelling(Value):
    """How a package writes an arch list. The default gives `86;90`."""

    each: ArchTemplate = "{major}{minor}"
    between: str = ";"
    lowest_only: bool = False

    def of(self, archs: Sequence[Arch]) -> str:
        chosen = sorted(archs)[:1] if self.lowest_only else archs
        names = (self.each.format(major=a.major, minor=a.minor, suffix=a.suffix) for a in chosen)
        return self.between.join(dict.fromkeys(names))


class Rule(Value):
    """Settings for the entries that match `when`."""

    why: str
    source: str = ""
    when: When = When()
    switches: dict[Variable, bool] = {}
    env: dict[Variable, str] = {}
    archs: ArchSpelling = ArchSpelling()
    """The spelling of `{archs}` in `env`."""
    requires: tuple[PythonRequirement, ...] = ()
    run_requires: tuple[PythonRequirement, ...] = ()
    apt: tuple[AptPackage, ...] = ()
    conda: tuple[str, ...] = ()
    command: Command | None = None
    needs: tuple[str, ...] = ()
    version_variables: tuple[Variable, ...] = ()
    batch: bool | None = None
    any_python: bool | None = None

    def variables(self, archs: Sequence[Arch]) -> dict[str, str]:
        """Return `env` with `{archs}` filled in. With no archs, such a variable is left out."""
        return {
            name: text.replace(_ARCHS, self.archs.of(archs)) if _ARCHS in text else text
            for name, text in self.env.items()
            if archs or _ARCHS not in text
        }


class Fix(Value):
    """One known fix: source edits, switches or flags, and the entries that need them.

    A Recipe that lists a fix already includes its `switches`, `flags` and `skip_submodules`.
    """

    name: str
    reason: str
    source: str = ""
    when: When = When()
    prevents: str = ""
    """The cause that `check` warns of when the fix is needed and cannot be applied."""
    adds: dict[str, str] = {}
    """Files to create: each path in the tree, and the file in `data/` that it is a copy of."""
    diffs: tuple[Diff, ...] = ()
    edits: tuple[Edit, ...] = ()
    switches: dict[Variable, bool] = {}
    flags: dict[Variable, str] = {}
    """Compiler flags, by the variable that they are added to."""
    skip_submodules: tuple[str, ...] = ()
    optional: bool = False
    """If true, the edits apply after the entry's patches, and are skipped if they do not match."""

    @property
    def patches(self) -> tuple[Patch, ...]:
        added = (_new_file(self.name, path, data) for path, data in self.adds.items())
        return (*added, *self.diffs, *self.edits)

    def is_overridden(self, entry: Entry) -> bool:
        """Whether the entry's `env` replaces a variable that the flags go in."""
        return any(name in entry.env for name in self.flags)


def _new_file(fix: str, path: str, data: str) -> Diff:
    """Return a diff that creates `path` with the contents of the file `data`."""
    lines = (DATA / data).read_text(encoding="utf-8").splitlines()
    body = "".join(f"+{line}\n" for line in lines)
    return Diff(name=fix, text=f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n{body}")
