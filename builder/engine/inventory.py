"""What torchbuild holds in the engine."""

from dataclasses import dataclass
from typing import Literal

from docker.errors import APIError
from packaging.version import Version

from builder.engine.connection import LABEL, Engine, translated


@dataclass(frozen=True, kw_only=True)
class Holding:
    kind: Literal["container", "volume", "image"]
    name: str
    size: int
    running: bool = False


def holdings(engine: Engine) -> list[Holding]:
    """In an order in which they can be removed. An image counts only what it adds to its parent."""
    with translated("measuring its disk use"):
        # From API 1.53 the answer has another shape, which the SDK does not ask for.
        version = min(engine.api.api_version, "1.51", key=Version)
        answer = engine.api.get(f"{engine.api.base_url}/v{version}/system/df")
        answer.raise_for_status()
        usage = answer.json()
    prefix = engine.name("")
    found = [
        Holding(
            kind="container",
            name=container["Names"][0].lstrip("/"),
            size=container.get("SizeRw", 0),
            running=container["State"] == "running",
        )
        for container in usage["Containers"] or []
        if (container["Labels"] or {}).get(LABEL) == engine.owner
    ]
    found += [
        Holding(kind="volume", name=volume["Name"], size=max(volume["UsageData"]["Size"], 0))
        for volume in usage["Volumes"] or []
        if volume["Name"].startswith(prefix)
    ]
    with translated("listing images"):
        every = {image["Id"]: image for image in engine.api.images(all=True)}
    counted: set[str] = set()
    for image in sorted(every.values(), key=lambda image: (image["Created"], image["Size"])):
        names = [name for name in image["RepoTags"] or [] if name.startswith(prefix)]
        untagged = not any(name != "<none>:<none>" for name in image["RepoTags"] or [])
        is_parent = any(other.get("ParentId") == image["Id"] for other in every.values())
        if untagged and not is_parent and (image["Labels"] or {}).get(LABEL) == engine.owner:
            names = [image["Id"]]
        below = image
        while names and below and below["Id"] not in counted:
            counted.add(below["Id"])
            below = every.get(below.get("ParentId", ""), {})
        size = image["Size"] - below.get("Size", 0)
        found += [Holding(kind="image", name=name, size=size) for name in names]
    return found


def discard(engine: Engine, holding: Holding) -> bool:
    """False when the engine refuses because it is in use."""
    with translated(f"removing {holding.name}"):
        try:
            if holding.kind == "container":
                engine.api.remove_container(holding.name, v=True, force=True)
            elif holding.kind == "volume":
                engine.api.remove_volume(holding.name)
            else:
                engine.api.remove_image(holding.name)
        except APIError as error:
            if error.status_code not in (404, 409):
                raise
            return error.status_code == 404
    return True
