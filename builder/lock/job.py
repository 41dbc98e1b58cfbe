"""A locked entry, and everything that follows from it without further choices."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from packaging.version import Version

from builder.facts.switches import switched_off
from builder.model.addresses import is_local
from builder.model.credentials import HIDDEN, public_address, without_secrets
from builder.model.entry import NONE, Entry, GitSource, Patch, PathSource, Source, UrlSource
from builder.model.files import EPOCH, file_sha256
from builder.model.installed import GUEST, files_under, shipped
from builder.model.lock import EntryLock
from builder.model.value import digest
from builder.recipes.recipe import Recipe

LOCAL = "local"
"""The placeholder for a local path in manifests and wheels."""


@cache
def scripts_digest() -> str:
    """Return the hash of everything that torchbuild runs in a container."""
    templates = shipped("templates")
    folders = map(files_under, (GUEST, templates / "image", templates / "job"))
    return digest([{name: file_sha256(path) for name, path in each.items()} for each in folders])


def portable_source(source: Source | None) -> Source | None:
    """Return the source with no local path and no credential."""
    if isinstance(source, PathSource):
        return source.model_copy(update={"path": Path(LOCAL)})
    if isinstance(source, GitSource | UrlSource):
        url = LOCAL if is_local(source.url) else public_address(source.url)
        return source.model_copy(update={"url": url})
    return source


def without_paths(entry: Entry) -> Entry:
    """Return the entry with no local path and no credential."""
    overlays = tuple(
        overlay.model_copy(update={"source": portable_source(overlay.source)})
        for overlay in entry.overlays
    )
    return entry.model_copy(
        update={
            "source": portable_source(entry.source),
            "overlays": overlays,
            "env": without_secrets(entry.env),
            "cuda_installer": portable_source(entry.cuda_installer),
            "torch_wheel": entry.torch_wheel and Path(LOCAL),
        }
    )


def _wheel_env(entry: Entry) -> dict[str, str]:
    return {name: text for name, text in entry.env.items() if name != "MAX_JOBS"}


def portable(entry: Entry) -> Entry:
    """Return the entry with no path, no credential, and no field that cannot change its wheel."""
    cleared = {"test": None, "timeout": None, "ignore_checks": (), "defaulted": ()}
    env = without_secrets(_wheel_env(entry))
    return without_paths(entry).model_copy(update={**cleared, "env": env})


def all_patches(entry: Entry, recipe: Recipe) -> tuple[Patch, ...]:
    """List the patches that must apply: those of the required known fixes, then the entry's."""
    needed = (patch for fix in recipe.fixes if not fix.optional for patch in fix.patches)
    return (*needed, *entry.patches)


def skipped_submodules(entry: Entry, recipe: Recipe) -> list[str]:
    """List the submodules not to fetch: those that the recipe skips or an overlay replaces."""
    return [*recipe.skip_submodules, *(overlay.into for overlay in entry.overlays)]


def _extends_torch(entry: Entry) -> bool:
    return entry.uses_torch and not entry.builds_torch


def local_version(entry: Entry) -> str:
    """Return the wheel's local version label, as in `torch2.11.0.cu130.sm90ptx.gcc13`."""
    parts = [f"torch{Version(entry.torch).base_version}"] if _extends_torch(entry) else []
    if entry.uses_cuda:
        parts.append("cu{}{}".format(*Version(entry.cuda or "").release, 0))
        parts += [f"sm{arch.sm}ptx" if arch.ptx else f"sm{arch.sm}" for arch in entry.arch]
    else:
        parts.append("cpu")
    return ".".join([*parts, f"gcc{entry.gcc}"])


def torch_pin(entry: Entry, lock: EntryLock) -> str | None:
    """Return the public version of the torch that an extension is built against.

    The locked wheel decides, since a torch that was built here can differ from its tag.
    """
    if not _extends_torch(entry):
        return None
    locked = (wheel.version for wheel in lock.packages.wheels if wheel.name == "torch")
    return Version(next(locked, entry.torch)).public


def must_configure(entry: Entry) -> list[str]:
    """List the features that PyTorch's configure step may not leave out."""
    if not (entry.builds_torch and entry.uses_cuda):
        return []
    return ["cuda"] if entry.cudnn == NONE or "CUDNN" in switched_off(entry) else ["cuda", "cudnn"]


def environment(entry: Entry, recipe: Recipe) -> dict[str, str]:
    """Return the build's environment variables. The entry's `env` overrides the others.

    Job counts and caches are settings of a run, and are not among them.
    """
    variables = {
        "CC": "/opt/shims/gcc",
        "CXX": "/opt/shims/g++",
        "CMAKE_PREFIX_PATH": "/opt/python:/opt/toolchain:/opt/system",
        "C_INCLUDE_PATH": "/opt/system/include",
        "CPLUS_INCLUDE_PATH": "/opt/system/include",
        "LIBRARY_PATH": "/opt/system/lib:/opt/cuda/lib64/stubs",
        "SOURCE_DATE_EPOCH": str(EPOCH),
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        "PIP_NO_INDEX": "1",
        "TZ": "UTC",
        "HOME": "/root",
    }
    if entry.uses_cuda:
        variables |= dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDNN_ROOT"), "/opt/cuda")
        variables["CUDACXX"] = "/opt/cuda/bin/nvcc"
        variables["CUDAHOSTCXX"] = "/opt/shims/g++"
        variables["TORCH_CUDA_ARCH_LIST"] = ";".join(map(str, entry.arch))
    if recipe.batch:
        # Batches are planned from this file.
        variables["CMAKE_EXPORT_COMPILE_COMMANDS"] = "ON"
    if entry.uses_torch:
        stamp = f"{Version(entry.torch).public}+{local_version(entry)}"
        variables |= dict.fromkeys(recipe.version_variables, stamp)
    # A rebuild has only the placeholder of a credential.
    return variables | recipe.env | {k: v for k, v in _wheel_env(entry).items() if v != HIDDEN}


@dataclass(frozen=True)
class Job:
    """An entry with its recipe and its lock: all that decides what is built."""

    entry: Entry
    recipe: Recipe
    lock: EntryLock

    @cached_property
    def settings(self) -> dict[str, object]:
        """The content of `settings.json`, which the guest program reads."""
        entry, tools = self.entry, self.lock.toolchain
        cuda = Version(entry.cuda or "").release[:2] if entry.uses_cuda else ()
        compilers = (tools.image, tools.system, tools.installer, tools.compilers, entry.gcc)
        return {
            "arch": [str(arch) for arch in entry.arch],
            "force_arch": entry.force_arch,
            "batch": self.recipe.batch,
            "any_python": self.recipe.any_python and not entry.builds_torch,
            "builds_torch": entry.builds_torch,
            "uses_torch": entry.uses_torch,
            "torch_pin": torch_pin(entry, self.lock),
            "subdirectory": entry.subdirectory,
            "must_configure": must_configure(entry),
            "local_version": local_version(entry),
            "toolchain": digest(compilers),
            "nvcc_lists_headers": cuda >= (10, 2),
            "nvcc_takes_seed": cuda >= (13, 0),
        }

    @cached_property
    def key(self) -> str:
        """The hash of what can change the wheel."""
        return digest(
            portable(self.entry),
            self.lock,
            all_patches(self.entry, self.recipe),
            [fix.patches for fix in self.recipe.fixes if fix.optional],
            environment(self.entry, self.recipe),
            self.recipe.command,
            self.settings,
            scripts_digest(),
        )
