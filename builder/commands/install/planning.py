"""Decides for each package whether to keep it, to install something that exists, or to build."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from builder.commands.install import published
from builder.commands.install.contents import Contents
from builder.commands.install.fitting import (
    COMPANIONS,
    has_device_code,
    is_plain,
    links_torch,
    misfit,
)
from builder.commands.install.installer import wheel_version
from builder.commands.install.receipts import is_proven
from builder.commands.install.setting import Setting
from builder.commands.install.sources import download, open_source, sdist_contents
from builder.commands.install.steps import Step
from builder.commands.install.torches import Against, choose_torch
from builder.commands.wanted import Wanted, parse_wanted
from builder.compat.proposals import Build
from builder.compat.rules.companions import requirement_for
from builder.errors import InputError
from builder.facts.package import pin_of
from builder.facts.toolkits import is_packaged, toolkits
from builder.facts.versions import series
from builder.fetch.simple_index import Link
from builder.host.architecture import NO_ARM_WHEELS
from builder.model.entry import NONE
from builder.recipes.packages import package_recipe
from builder.solve.pypi.target import Target
from builder.wheels.inspection import inspect

_LONGEST_NAME = 48
_UNSEEN = Contents(compiles=True, uses_torch=True, uses_cuda=True, minutes=0)
"""Stands for a source that only the package's recipe knows where to find."""


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    pins: tuple[str, ...]
    """The constraint that keeps the installer from replacing torch."""

    @property
    def builds(self) -> list[Build]:
        return [step.build for step in self.steps if step.build]


@dataclass(frozen=True)
class _Planner:
    setting: Setting
    torch: Against | None

    @property
    def pins(self) -> tuple[str, ...]:
        kept = self.torch and self.torch.installed
        return (f"torch==={kept.version}",) if kept else ()

    def step(self, wanted: Wanted) -> Step:
        if wanted.wheel_name:
            step = self._from_wheel(wanted)
        else:
            step = self._from_source(wanted) if wanted.source else self._from_index(wanted)
        return replace(step, extras=wanted.extras)

    def _from_wheel(self, wanted: Wanted) -> Step:
        context, environment = self.setting.context, self.setting.environment
        if isinstance(wanted.source, dict):
            wheel = context.store.path(download(context, wanted.source))
        else:
            wheel = Path(wanted.source or "")
        try:
            project = parse_wheel_filename(wheel.name)[0]
        except InvalidWheelFilename:
            raise InputError(
                f"{wheel.name} is not named as a wheel is.", "Keep its name."
            ) from None
        target = Target.parse(environment.python, environment.glibc)
        why = f"it is not for {target}" if not target.best([wheel.name]) else None
        if why := why or misfit(inspect(wheel), self.torch, self.setting):
            fix = f"To build one that does: torchbuild install {project}"
            raise InputError(f"{wheel.name} does not fit: {why}.", fix)
        return Step(project=project, action="install", reason="it fits", wheel=wheel, replace=True)

    def _from_source(self, wanted: Wanted) -> Step:
        opened = open_source(self.setting.context, wanted)
        project = canonicalize_name(opened.name)
        if project == "torch":
            fix = "Describe it in a matrix file, and install the wheel that `matrix build` makes."
            raise InputError(f"{wanted.text} is a source of PyTorch itself.", fix)
        if opened.contents.compiles:
            fields = {"source": opened.source, "subdirectory": wanted.subdirectory}
            given = {name: value for name, value in fields.items() if value}
            return self._build(opened.name, opened.contents, "it has code to compile", given)
        url = _installer_url(opened.source or "", wanted.subdirectory)
        reason, requirement = "it is pure Python", f"{project} @ {url}"
        return Step(
            project=project, action="install", reason=reason, requirement=requirement, replace=True
        )

    def _kept(self, requirement: Requirement, *, always_build: bool) -> Step | None:
        """Keep an installed version that is allowed, and has no reason not to work."""
        project = canonicalize_name(requirement.name)
        installed = self.setting.environment.installed(project)
        if not installed or not requirement.specifier.contains(installed.version, prereleases=True):
            return None
        torch_stays = self.torch is None or self.torch.installed is not None
        proven = torch_stays and is_proven(project, self.setting)
        if not (proven or (is_plain(installed) and not always_build)):
            return None
        reason = f"{installed.version} is installed"
        return Step(project=project, action="keep", reason=reason, requirement=str(requirement))

    def _requirement(self, text: str) -> Requirement:
        """Pin torchvision or torchaudio to the release, and the variant, that goes with torch."""
        if self.torch is None or Requirement(text).name not in COMPANIONS:
            return Requirement(text)
        pinned = Requirement(requirement_for(text, self.torch.version) or text)
        pin, variant = pin_of(pinned), Version(self.torch.version).local
        if not (pin and self.torch.is_official) or "+" in pin:
            return pinned
        if variant:
            return Requirement(f"{pinned.name}=={pin}+{variant}")
        # Which patch release goes with this torch is in the wheels' own metadata.
        given = Requirement(text)
        given.specifier &= f"=={series(pin)}.*"
        return given

    def _from_index(self, wanted: Wanted) -> Step:
        requirement = self._requirement(wanted.requirement or "")
        project, text = canonicalize_name(requirement.name), str(requirement)
        recipe = package_recipe(project)
        has_cuda = self.torch is None or self.torch.cuda is not None
        always_build = bool(recipe and recipe.always_build and (has_cuda or recipe.repository))
        if kept := self._kept(requirement, always_build=always_build):
            return kept
        if always_build and recipe and recipe.repository and recipe.repository.source_for(text):
            # The index may hold an unrelated project of that name.
            return self._build(text, _UNSEEN, "its source is its repository", {})
        releases = published.releases(requirement, self.setting)
        version, newest = next(iter(releases.items()), (None, published.Release()))
        wheels = newest.wheels
        if wheels and len(releases) > 1 and self.torch:
            # The newest wheel is often for a newer torch, and an earlier one for this one.
            pins = [f"torch==={self.torch.version}"]
            chosen = Version(wheel_version(self.setting, text, pins) or str(version)).public
            wheels = releases.get(Version(chosen), newest).wheels
        why = "no wheel of it is published"
        for link in wheels:
            found = self._from_link(link, requirement, always_build=always_build)
            if isinstance(found, Step):
                return found
            why = found
        return self._from_sdist(requirement, version, newest, why)

    def _left_to_installer(self, requirement: Requirement, reason: str) -> Step:
        """Any installed copy was found wanting, or it would have been kept."""
        project, text = canonicalize_name(requirement.name), str(requirement)
        return Step(
            project=project, action="install", reason=reason, requirement=text, replace=True
        )

    def _from_link(self, link: Link, requirement: Requirement, *, always_build: bool) -> Step | str:
        """Return the step that installs a published wheel, or the reason not to."""
        if link.address.name.endswith("-none-any.whl"):
            if always_build:
                return "its published wheel lacks the compiled code"
            return self._left_to_installer(requirement, "it is pure Python")
        project = canonicalize_name(requirement.name)
        wheel = published.fetch(link, project, self.setting)
        report = inspect(wheel)
        why = misfit(report, self.torch, self.setting)
        if links_torch(report) and self.torch and self.torch.cuda and not has_device_code(report):
            why = why or "it holds no device code"
        if why:
            return f"{wheel.name} does not fit: {why}"
        if not (links_torch(report) or has_device_code(report)):
            return self._left_to_installer(requirement, "its wheel needs neither torch nor a GPU")
        reason = f"{wheel.name} fits"
        return Step(project=project, action="install", reason=reason, wheel=wheel, replace=True)

    def _from_sdist(
        self,
        requirement: Requirement,
        version: Version | None,
        release: published.Release,
        why: str,
    ) -> Step:
        project = canonicalize_name(requirement.name)
        package = f"{project}=={version}" if version else str(requirement)
        recipe = package_recipe(project)
        if release.sdist is None:
            if recipe:
                return self._build(package, _UNSEEN, why, {})
            python = self.setting.environment.python
            absent = f"Your indexes have no release of {requirement} for Python {python}."
            raise InputError(
                f"{package} has no source distribution, and {why}." if version else absent,
                "Check the name and version, or give its repository as git+URL.",
            )
        sdist = published.artifact_of(release.sdist, project, self.setting)
        contents = sdist_contents(self.setting.context, sdist)
        if contents.compiles or recipe:
            return self._build(package, contents, why, {})
        return self._left_to_installer(requirement, "it is pure Python")

    def _build(self, package: str, contents: Contents, why: str, given: Build) -> Step:
        project = canonicalize_name(Requirement(package).name)
        recipe, store = package_recipe(project), self.setting.context.store
        uses_torch = recipe.uses_torch if recipe else contents.uses_torch
        uses_cuda = contents.uses_cuda or recipe is not None
        build: Build = {"name": project[:_LONGEST_NAME], "package": package, **given, "torch": NONE}
        if uses_torch:
            if self.torch is None:
                raise InputError(
                    f"{project} is built against torch, and {self.setting.environment.prefix} "
                    "has none.",
                    "Add torch to this command, or name another environment with --python.",
                )
            build["torch"] = self.torch.in_matrix(store)
            if uses_cuda and self.torch.cuda is None:
                uses_cuda, why = False, f"{why}. It gets no CUDA code, since this torch has none"
        if not uses_cuda:
            build["cuda"] = NONE
        elif not uses_torch and (cuda := self._cuda_for_driver()):
            build["cuda"] = cuda
        build["python"] = self.setting.environment.python
        if uses_cuda:
            build["arch"] = self.setting.archs_for(project)
        minutes = (recipe and recipe.minutes) or contents.minutes
        # Each further arch repeats about half of the work.
        minutes *= (1 + len(build.get("arch", [None]))) / 2
        return Step(project=project, action="build", reason=why, build=build, minutes=minutes)

    def _cuda_for_driver(self) -> str | None:
        """Return an older CUDA if the driver cannot run the newest, which the default may be."""
        target = self.setting.target
        offered = [kit for kit in toolkits().values() if is_packaged(kit.version)]
        if target.runs(offered[-1].version):
            return None
        usable = (kit for kit in reversed(offered) if all(map(kit.compiles, target.archs)))
        return next((kit.version for kit in usable if target.fully_supports(kit.version)), None)


def _installer_url(source: str | dict[str, str], subdirectory: str) -> str:
    if isinstance(source, str):
        url = Path(source).as_uri()
    elif "url" in source:
        url = source["url"]
    else:
        repository = source["git"] if "://" in source["git"] else Path(source["git"]).as_uri()
        url = f"git+{repository}@{source['ref']}"
    return f"{url}#subdirectory={subdirectory}" if subdirectory else url


def _check_environment(setting: Setting) -> None:
    environment = setting.environment
    if environment.platform == "linux-aarch64":
        raise InputError(
            f"{environment.interpreter} is on an Arm machine. {NO_ARM_WHEELS}",
            "`torchbuild suggest` names a torch for its GPU. Build extensions there with pip.",
        )
    if (
        environment.platform != "linux-x86_64"
        or not environment.glibc
        or not environment.is_cpython
    ):
        raise InputError(
            f"{environment.interpreter} is not the usual CPython on Linux x86-64 with glibc.",
            "torchbuild builds for that alone. On Windows, use an environment in WSL 2.",
        )
    if environment.is_managed:
        raise InputError(
            f"{environment.interpreter} is the system's own Python, which must not be changed.",
            "Activate a virtual environment, or name one with --python.",
        )


def _merged(requests: Sequence[Wanted], setting: Setting) -> dict[str, Wanted]:
    """Drop the requests whose markers do not hold, and join those for one project of the index."""
    merged: dict[str, Wanted] = {}
    pending = list(requests)
    for each in pending:
        if each.marker and not Marker(each.marker).evaluate(setting.environment.markers):
            continue
        if each.source:
            merged[f"{each.source}#{each.subdirectory}"] = each
            continue
        requirement = Requirement(each.requirement or "")
        recipe = package_recipe(requirement.name)
        project = recipe.project if recipe else canonicalize_name(requirement.name)
        # What it imports and does not declare.
        pending += map(
            parse_wanted, recipe.install_with if recipe and project not in merged else ()
        )
        earlier = merged.get(project, each)
        limits = requirement.specifier & Requirement(earlier.requirement or "").specifier
        extras = tuple(sorted({*earlier.extras, *each.extras}))
        merged[project] = replace(each, requirement=f"{project}{limits}", extras=extras)
    return merged


def make_plan(requests: Sequence[Wanted], setting: Setting) -> Plan:
    """Plan an install. It downloads and reads, and changes nothing in the environment."""
    _check_environment(setting)
    by_name = _merged(requests, setting)
    installed = setting.environment.torch
    steps, torch = [], installed and Against.of(installed)
    if asked := by_name.pop("torch", None):
        step, torch = choose_torch(Requirement(asked.requirement or ""), setting)
        steps.append(step)
    elif key := next((k for k, v in by_name.items() if v.wheel_name.startswith("torch-")), None):
        steps.append(_Planner(setting, None).step(by_name.pop(key)))
        assert steps[0].wheel
        about, file = inspect(steps[0].wheel).metadata, str(steps[0].wheel)
        torch = Against(version=about.version or "", cuda=about.cuda, is_official=False, value=file)
    planner = _Planner(setting, torch or None)
    steps += map(planner.step, by_name.values())
    # A folder or a URL tells its project only now.
    for step in steps:
        recipe = package_recipe(step.project)
        for more in map(parse_wanted, recipe.install_with if recipe else ()):
            name = canonicalize_name(Requirement(more.requirement or "").name)
            if all(name != each.project for each in steps):
                steps.append(planner.step(more))
    projects = [step.project for step in steps]
    if twice := next((name for name in projects if projects.count(name) > 1), None):
        raise InputError(f"{twice} is asked for twice, from different places.", "Leave one out.")
    replaces_torch = any(step.project == "torch" and step.action != "keep" for step in steps)
    return Plan(tuple(steps), () if replaces_torch else planner.pins)
