"""Chooses the mirror and the apt that read a suite: this machine's, or those of Debian's image."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from builder.errors import InputError, NetworkError, UnavailableError
from builder.fetch.context import Context
from builder.fetch.debian_images import DebianImage
from builder.fetch.faults import MissingFileError
from builder.fetch.mirrors import Mirror
from builder.fetch.settings import apt as apt_settings
from builder.model.events import Note
from builder.solve.debian import host_apt, image_apt
from builder.solve.debian.apt import BAD_SIGNATURE, Apt, Lists


def _image(context: Context, suite: str, lack: UnavailableError) -> DebianImage:
    if context.debian_images is None:
        raise lack
    return context.debian_images.instead_of(lack, suite, context.notify)


def _open(context: Context, lists: Lists, stack: ExitStack) -> Apt:
    """Use this machine's apt, unless it is missing or its keys are missing or outdated."""
    try:
        return stack.enter_context(host_apt.opened(context, lists))
    except UnavailableError as error:
        keys_fail = error.cause in ("no-debian-keyring", BAD_SIGNATURE)
        if error.cause != "no-apt" and not (keys_fail and not apt_settings.chosen_keyring()):
            raise
        return image_apt.prepared(context, lists, _image(context, lists.suite, error))


def _mirrors(context: Context, suite: str, errors: list[NetworkError]) -> Iterator[Mirror]:
    """Yield the mirrors to try, while the caller adds each one's failure to `errors`.

    The image's snapshot has old versions, so it serves only a suite that the others have dropped.
    """
    known = apt_settings.known_mirrors()
    if all(mirror.snapshot for mirror in known):
        try:
            image = _image(context, suite, apt_settings.no_mirror())
            yield from (mirror for mirror in image.mirrors() if not mirror.snapshot)
        except UnavailableError:
            if not known:
                raise
    yield from known
    if all(isinstance(error, MissingFileError) for error in errors):
        image = _image(context, suite, errors[0] if errors else apt_settings.no_mirror())
        yield from (mirror for mirror in image.mirrors() if mirror.snapshot)


@contextmanager
def opened(context: Context, suite: str, *, sources: bool = False) -> Iterator[Apt]:
    """Yield apt with the suite's verified package lists, from the first mirror that has them."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*", suite):
        raise InputError(f"{suite!r} is not a Debian suite.", "Use a name such as bookworm.")
    errors: list[NetworkError] = []
    with ExitStack() as stack:
        for mirror in _mirrors(context, suite, errors):
            lists = Lists(mirror, suite, sources)
            try:
                apt = _open(context, lists, stack)
            except NetworkError as error:
                errors.append(error)
                continue
            if errors and mirror.snapshot:
                text = f"{errors[0].message} It came from {mirror.label} instead."
                context.notify(Note(text=text, warning=True))
            yield apt
            return
    raise errors[0] if errors else apt_settings.no_mirror()
