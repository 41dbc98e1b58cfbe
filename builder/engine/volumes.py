"""Named volumes, which work with a remote engine too."""

from docker.errors import APIError, NotFound

from builder.engine.connection import Engine, translated


def created(engine: Engine, name: str) -> str | None:
    """A mark that tells this volume from an earlier one of the same name; None if it is absent."""
    with translated("looking for a volume"):
        try:
            labels = engine.api.inspect_volume(name)["Labels"] or {}
        except NotFound:
            return None
    return str(labels.get("torchbuild.mark", ""))


def ensure(engine: Engine, name: str, mark: str = "") -> str:
    with translated("creating a volume"):
        engine.api.create_volume(name, labels={**engine.labels, "torchbuild.mark": mark})
    return name


def remove(engine: Engine, name: str) -> bool:
    """False when a container still uses it."""
    with translated("removing a volume"):
        try:
            engine.api.remove_volume(name)
        except NotFound:
            return True
        except APIError as error:
            if error.status_code == 409:
                return False
            raise
    return True
