"""Finds a locked file on this machine's mirrors, and downloads it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from builder.errors import InputError, NetworkError, UnavailableError
from builder.fetch.debian_images import DebianImages
from builder.fetch.download import Advance, download, is_gone, stated_size
from builder.fetch.faults import MissingFileError, UnsizedWrongBytesError, WrongBytesError
from builder.fetch.index_search import download_indexes, is_first_failure
from builder.fetch.mirrors import Address, Mirror
from builder.fetch.settings import apt, conda, pypi
from builder.fetch.simple_index import list_files
from builder.model.credentials import public_address
from builder.model.events import Note, Notify
from builder.model.lock import Artifact

Lookup = Callable[[], Address]


class _SkippedIndexError(NetworkError):
    """An optional index failed, and a warning has said so."""


def _in_index(index: pypi.Index, artifact: Artifact, notify: Notify) -> Address:
    try:
        links = list_files(index, artifact.name, notify)
    except NetworkError as error:
        if not index.optional:
            raise
        if is_first_failure(index):
            notify(Note(text=f"{error.message} The other indexes are asked first.", warning=True))
        raise _SkippedIndexError(error.message, error.fix) from None
    for link in links:
        if link.address.name == artifact.file:
            return link.address
    raise MissingFileError(f"{artifact.file} is not listed by {index.mirror.label}.")


def _on(mirror: Mirror, artifact: Artifact) -> Lookup:
    return partial(Address, mirror, mirror.at(artifact.location, artifact.file), artifact.file)


def _lookups(artifact: Artifact, notify: Notify) -> Iterator[Lookup]:
    """Yield, for each mirror, best first, a function that returns the file's address there.

    They are functions so that an index is asked only if those before it fail.
    """
    if artifact.kind == "pypi":
        for index in download_indexes(artifact.location):
            yield partial(_in_index, index, artifact, notify)
    elif artifact.kind in ("conda", "debian"):
        if ".." in artifact.location.split("/"):
            raise InputError(f"The lock's folder for {artifact.file} is not valid.", "Lock again.")
        for mirror in conda.mirrors() if artifact.kind == "conda" else apt.known_mirrors():
            yield _on(mirror, artifact)
    elif artifact.location.lower().startswith(("http://", "https://")):
        host = public_address(artifact.location).split("/")[2]
        server = Mirror(artifact.location, host)
        yield partial(Address, server, artifact.location, artifact.file)
    elif artifact.kind == "url":
        raise InputError(
            f"The address of {artifact.file} does not start with http:// or https://.",
            "For a file on this machine, give its path instead of a url.",
        )
    else:
        raise InputError(
            f"{artifact.file} is not in the download store, and no mirror serves it.",
            "Put the file back where it was locked from and run `torchbuild matrix lock`, "
            "or build from a bundle.",
            cause=MissingFileError.cause,
        )


def _final_error(artifact: Artifact, errors: list[NetworkError]) -> InputError | UnavailableError:
    """Return the error to report when every mirror failed, with the fix for this kind of file.

    A wrong hash is reported first, then a mirror that failed, then one that lacks the file.
    """
    if not errors:
        return apt.no_mirror()
    error = min(
        errors, key=lambda e: (not isinstance(e, WrongBytesError), type(e) is MissingFileError)
    )
    if not isinstance(error, WrongBytesError | MissingFileError):
        return error
    if artifact.kind not in ("conda", "pypi", "debian"):
        if isinstance(error, MissingFileError):
            return MissingFileError(error.message, "Check the url, or use a copy of the file.")
        if isinstance(error, UnsizedWrongBytesError):
            fix = "The server states no size, so the file may be cut short. Try another url."
            return WrongBytesError(error.message, fix)
        fix = "Check the url. If you trust the file as it is now, put its hash in `sha256`."
        return InputError(error.message, fix, cause=error.cause)
    variable = f"TORCHBUILD_{artifact.kind.upper()}"
    if isinstance(error, WrongBytesError):
        return WrongBytesError(
            error.message,
            f"That copy is damaged or was replaced. Name another mirror in {variable}_MIRROR.",
        )
    return MissingFileError(
        " ".join(dict.fromkeys(each.message for each in errors)),
        f"Mirrors drop old files. Name one that keeps them in {variable}_SNAPSHOT, build from a "
        "bundle, or delete the entry from the lock file to lock today's versions.",
    )


def download_artifact(
    artifact: Artifact, into: Path, notify: Notify, advance: Advance, images: DebianImages | None
) -> None:
    """Download a locked file from the first mirror that delivers it with the right hash."""
    errors: list[NetworkError] = []
    dropped: MissingFileError | None = None

    def lookups() -> Iterator[Lookup]:
        nonlocal dropped
        yield from _lookups(artifact, notify)
        no_mirror_has_it = all(type(error) is MissingFileError for error in errors)
        if artifact.kind == "debian" and images and no_mirror_has_it:
            lack = _final_error(artifact, errors)
            assert isinstance(lack, UnavailableError)
            dropped = lack if isinstance(lack, MissingFileError) else None
            yield from (_on(mirror, artifact) for mirror in images.all_mirrors(lack, notify))

    for lookup in lookups():
        try:
            address = lookup()
            download(address, into, notify, advance, artifact.sha256, artifact.size)
        except NetworkError as error:
            errors.append(error)
            continue
        for failure in errors:
            if not isinstance(failure, MissingFileError | _SkippedIndexError):
                text = f"{failure.message} It came from {address.mirror.label} instead."
                notify(Note(text=text, warning=True))
        return
    final = _final_error(artifact, errors)
    if dropped and not isinstance(final, MissingFileError | WrongBytesError):
        # The user named no snapshot, so advice on reaching the image's would only mislead.
        raise MissingFileError(f"{dropped.message} {final.message}", dropped.fix)
    raise final


def is_served(artifact: Artifact, notify: Notify) -> bool:
    """Return whether any mirror has the file. An index can list more than its mirror holds."""
    failures = []
    for lookup in _lookups(artifact, notify):
        try:
            if not is_gone(lookup(), notify):
                return True
        except (MissingFileError, _SkippedIndexError):
            continue
        except NetworkError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return False


def served_size(artifact: Artifact, notify: Notify) -> int:
    """Return the size that the first mirror to state one gives the file, or 0."""
    for lookup in _lookups(artifact, notify):
        with suppress(MissingFileError, _SkippedIndexError):
            if size := stated_size(lookup(), notify):
                return size
    return 0
