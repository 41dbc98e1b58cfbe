"""Combines the rules that match an entry into the recipe for its build."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from builder.facts.switches import given_switches, is_on, reads_negative_switches
from builder.model.entry import Entry, GitSource, Source
from builder.model.value import Value
from builder.recipes.fixes import fixes_for
from builder.recipes.packages import package_recipe
from builder.recipes.repositories import Repository
from builder.recipes.rows import pinned_version, read_table
from builder.recipes.rules import Command, Fix, Rule


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What the build needs besides the entry's own `env`, `requires`, `apt` and `patches`."""

    env: dict[str, str]
    requires: tuple[str, ...]
    apt: tuple[str, ...]
    conda: tuple[str, ...]
    command: Command
    skip_submodules: tuple[str, ...]
    needs: tuple[str, ...]
    """Folders of the tree that must not be empty."""
    fixes: tuple[Fix, ...]
    version_variables: tuple[str, ...]
    """The variables that take the wheel's version."""
    run_requires: tuple[str, ...] = ()
    """What the wheel needs at run time, where its source computes that instead of stating it."""
    batch: bool = False
    """Whether files are compiled in batches. The entry's own `batch` is taken into account."""
    any_python: bool = False
    """Whether files that do not use Python's API are compiled once for every Python; likewise."""
    test: str | None = None
    """The package's test, for an entry that has no `test` of its own. It needs no GPU."""


def _last_given(switches: list[bool | None]) -> bool:
    return next((on for on in reversed(switches) if on is not None), False)


class Table(Value):
    """The contents of `data/torch.yaml` or `data/extensions.yaml`."""

    version: Literal[1]
    rules: tuple[Rule, ...]
    repository: Repository | None = None


def recipe_for(entry: Entry) -> Recipe:
    """Return the recipe of a resolved entry. Later rules override earlier ones."""
    package = package_recipe(entry.project)
    own = package.rules if package else ()
    named = (name for rule in own for name in rule.switches if name in entry.env)
    given = given_switches(entry) | {name: is_on(entry.env, name) for name in named}
    switches = dict(given)
    rules = []
    for rule in (*table_for(entry.builds_torch).rules, *own):
        if rule.when.holds(entry, switches):
            rules.append(rule)
            switches |= rule.switches | given
    fixes = fixes_for(entry, switches)
    for fix in fixes:
        switches |= fix.switches | given

    env = _switches_as_env(switches, reads_negative_switches(entry))
    for rule in rules:
        env |= rule.variables(entry.arch if entry.uses_cuda else ())
    for fix in fixes:
        for name, flags in fix.flags.items():
            env[name] = f"{env.get(name, '')} {flags}".strip()
    version = pinned_version(entry) or ""
    commands = [rule.command for rule in rules if rule.command]
    batch = [*(rule.batch for rule in rules), entry.batch]
    any_python = [*(rule.any_python for rule in rules), entry.any_python]
    return Recipe(
        env={
            name: value.replace("{version}", version)
            for name, value in sorted(env.items())
            if name not in entry.env
        },
        requires=_requirements(rules, entry.requires),
        apt=_unique(rule.apt for rule in rules),
        conda=_unique(rule.conda for rule in rules),
        command=commands[-1],
        skip_submodules=_unique(fix.skip_submodules for fix in fixes),
        needs=_unique(rule.needs for rule in rules),
        fixes=fixes,
        version_variables=_unique(rule.version_variables for rule in rules),
        run_requires=_unique(rule.run_requires for rule in rules),
        batch=_last_given(batch),
        any_python=_last_given(any_python),
        test=package.test_for(entry, switches) if package else None,
    )


def default_source(entry: Entry) -> Source | None:
    """Return the source for an entry that names none. None means the sdist."""
    if entry.builds_torch:
        torch = table_for(True).repository
        return torch.source_of(entry.torch) if torch else None
    repository = _repository(entry)
    return repository.source_for(entry.package) if repository else None


def default_subdirectory(entry: Entry) -> str:
    """Return the folder that holds the package, if its source is its recipe's repository, or ""."""
    repository = _repository(entry)
    source = entry.source or default_source(entry)
    if repository and isinstance(source, GitSource) and repository.is_at(source.url):
        return repository.subdirectory
    return ""


def _repository(entry: Entry) -> Repository | None:
    package = package_recipe(entry.project)
    return package.repository if package else None


@cache
def table_for(builds_torch: bool) -> Table:
    """Load the rules for torch, or else those for extensions."""
    return Table.model_validate(read_table("torch.yaml" if builds_torch else "extensions.yaml"))


def _switches_as_env(switches: Mapping[str, bool], negative: bool) -> dict[str, str]:
    """Write switches as variables. With `negative`, also set `NO_X=1` for each that is off."""
    env = {name: str(int(on)) for name, on in switches.items()}
    if negative:
        env |= {"NO_" + name.partition("_")[2]: "1" for name, on in switches.items() if not on}
    return env


def _requirements(rules: Iterable[Rule], given: Iterable[str]) -> tuple[str, ...]:
    """Return the rules' requirements, the last for each project, except for projects in `given`."""
    chosen = {project_of(text): text for rule in rules for text in rule.requires}
    overridden = {project_of(text) for text in given}
    return tuple(text for project, text in sorted(chosen.items()) if project not in overridden)


def project_of(requirement: str) -> str:
    """Return the normalised project name of a requirement."""
    return canonicalize_name(Requirement(requirement).name)


def _unique(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
