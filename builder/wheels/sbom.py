"""A CycloneDX bill of materials: everything that went into a wheel or made it."""

import json
import re
import uuid
from collections.abc import Iterator
from urllib.parse import quote, urlencode

from builder.model.borrowed import installed_toolchain
from builder.model.entry import Diff, Entry, GitSource, Source
from builder.model.lock import Artifact, EntryLock, SourceLock
from builder.model.manifest import WheelRecipe
from builder.model.value import digest

Component = dict[str, object]


def sbom(recipe: WheelRecipe, version: str) -> str:
    """Return the SBOM as JSON, for a wheel of this `version`.

    It holds no time and no local path, so it is reproducible.
    """
    entry, lock, applied = recipe.entry, recipe.lock, recipe.applied
    wheel = f"pkg:pypi/{entry.project}@{quote(version, safe='')}"
    components: dict[object, Component] = {}
    fixes = (_component("file", "known fix", *each) for each in applied.fixes.items())
    for component in (*_components(entry, lock), *fixes):
        components.setdefault(component["bom-ref"], component)
    settings = {
        "torch": entry.torch,
        "cuda": lock.cuda,
        "cudnn": lock.cudnn,
        "gcc": lock.gcc,
        "python": lock.python,
        "arch": ";".join(map(str, entry.arch)) or "none",
        **({"subdirectory": entry.subdirectory} if entry.subdirectory else {}),
        "command": applied.command,
        "batch": str(applied.batch).lower(),
        **({"any_python": "true"} if applied.any_python and not entry.builds_torch else {}),
        **{f"env:{name}": text for name, text in sorted((applied.env | entry.env).items())},
    }
    tool = {"type": "application", "name": "torchbuild", "version": recipe.torchbuild}
    body = {
        "metadata": {
            "lifecycles": [{"phase": "build"}],
            "tools": {"components": [tool]},
            "component": {
                "type": "library",
                "bom-ref": wheel,
                "name": entry.project,
                "version": version,
                "purl": wheel,
                "properties": _properties(**settings),
            },
        },
        "components": list(components.values()),
        "dependencies": [{"ref": wheel, "dependsOn": list(components)}],
    }
    header = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_OID, digest(body)).urn,
        "version": 1,
    }
    return json.dumps(header | body, indent=2) + "\n"


def _components(entry: Entry, lock: EntryLock) -> Iterator[Component]:
    yield from _source(entry.project, entry.source, lock.source, "source")
    for overlay, locked in zip(entry.overlays, lock.overlays, strict=False):
        yield from _source(overlay.into, overlay.source, locked, "overlay")
    for patch in entry.patches:
        name = patch.name if isinstance(patch, Diff) else f"edit of {patch.file}"
        yield _component("file", "patch", name, digest(patch))
    toolchain = installed_toolchain(entry, lock)
    if toolchain.image:
        name, _, image_digest = toolchain.image.partition("@")
        yield _component("container", "root", name, image_digest)
    for role, artifacts in (
        ("root", toolchain.root),
        ("tools", toolchain.tools),
        ("system", toolchain.system),
        ("compilers", (toolchain.installer,) if toolchain.installer else ()),
        ("compilers", toolchain.compilers),
        ("runtime", toolchain.old_runtime),
        ("python", toolchain.python),
        ("packages", lock.packages.wheels),
    ):
        for artifact in sorted(artifacts, key=lambda artifact: artifact.file):
            yield _artifact(artifact, role)


def _source(name: str, source: Source | None, lock: SourceLock, role: str) -> Iterator[Component]:
    for artifact in lock.files:
        yield _artifact(artifact, role)
    if lock.commit:
        url = source.url if isinstance(source, GitSource) else ""
        yield _component("library", role, name, lock.commit) | _reference("vcs", url)
    elif lock.tree:
        yield _component("library", role, name, lock.tree)
    for module in lock.submodules:
        component = _component("library", role, module.path, module.commit)
        yield component | _reference("vcs", module.url)


def _artifact(artifact: Artifact, role: str) -> Component:
    component = _component("library", role, artifact.name, artifact.version)
    component["bom-ref"] = f"{artifact.file}:{artifact.sha256}"
    component["hashes"] = [{"alg": "SHA-256", "content": artifact.sha256}]
    kind, qualifiers = {
        "pypi": ("pypi", {"file_name": artifact.file}),
        "conda": ("conda", {"channel": "conda-forge", "subdir": artifact.location}),
        "debian": ("deb/debian", {"file_name": artifact.file}),
    }.get(artifact.kind, ("generic", {"checksum": f"sha256:{artifact.sha256}"}))
    version = f"@{quote(artifact.version, safe=':')}" if artifact.version else ""
    query = urlencode({k: v for k, v in qualifiers.items() if v}, safe=":", quote_via=quote)
    component["purl"] = f"pkg:{kind}/{quote(artifact.name, safe='')}{version}?{query}"
    return component | _reference("distribution", artifact.location)


def _component(kind: str, role: str, name: str, version: str) -> Component:
    component: Component = {"type": kind, "bom-ref": f"{role}:{name}@{version}", "name": name}
    if version:
        component["version"] = version
    return component | {"properties": _properties(role=role)}


def _reference(kind: str, url: str) -> Component:
    """Return an external reference to a remote URL, or nothing for a local path.

    The credentials and the query, which can hold a secret, are removed.
    """
    match = re.match(r"((?:https?|git|ssh)://)(?:[^/]*@)?([^?#]+)", url)
    if not match:
        return {}
    address = match[1] + quote(match[2], safe="/:%+~[]")
    return {"externalReferences": [{"type": kind, "url": address}]}


def _properties(**values: str) -> list[dict[str, str]]:
    return [{"name": f"torchbuild:{name}", "value": value} for name, value in values.items()]
