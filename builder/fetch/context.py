"""The download store and the event listener, which solving, fetching and building share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from builder.fetch.debian_images import DebianImages
from builder.fetch.store import Store
from builder.model.events import Notify, ignore


@dataclass(frozen=True)
class Context:
    store: Store
    notify: Notify
    """Tells the user what is happening."""
    debian_images: DebianImages | None = None
    """None for a command that uses no engine."""

    @classmethod
    def at(cls, cache: Path, notify: Notify = ignore, images: DebianImages | None = None) -> Self:
        """Create a context whose store is in the folder `cache`."""
        return cls(Store(cache, notify, images), notify, images)
