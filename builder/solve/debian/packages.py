"""Chooses Debian packages. Their hashes come from lists whose signatures apt has checked."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from builder.errors import InputError, NetworkError
from builder.fetch.context import Context
from builder.model.credentials import scrub
from builder.model.lock import Artifact
from builder.solve.debian.apt import Apt
from builder.solve.debian.choice import opened
from builder.solve.served import UnavailablePackageError

_NAME = r"[a-z0-9][a-z0-9+.-]+"
_PACKAGE = re.compile(rf"({_NAME})(:amd64)?(=[A-Za-z0-9.+~:-]+)?")
_DOWNLOAD = re.compile(r"^'(.+)' ([^_\s]+)_([^_\s]+)_\S+ (\d+) ?(\S*)$", re.MULTILINE)
_PARTS = {
    "debian": re.compile(r".*\.(debian\.tar\.\w+|diff\.gz)"),
    "orig": re.compile(r".*(?<!\.debian)\.tar\.\w+"),
}


def _name(package: str) -> str:
    """Validate `NAME` or `NAME=VERSION`, and return the name."""
    if match := _PACKAGE.fullmatch(package):
        return match[1]
    raise InputError(f"{package!r} is not a Debian package.", "Write NAME or NAME=VERSION.")


def _is_listed(tool: Apt, name: str) -> bool:
    # apt would read a bare name that it does not know as a regular expression.
    return bool(tool.run("apt-cache", "show", f"?exact-name({name})").stdout.strip())


def _artifact(tool: Apt, url: str, name: str, version: str, size: str, hash: str) -> Artifact:
    """Convert one line of `apt-get --print-uris` to an artifact."""
    if not hash.startswith("SHA256:"):
        problem = f"{tool.mirror.label} gives no SHA-256 for {name}."
        raise NetworkError(problem, "Use another mirror.")
    path, top = (PurePosixPath(unquote(urlsplit(each).path) or "/") for each in (url, tool.url))
    return Artifact(
        kind="debian",
        name=name,
        version=unquote(version),
        file=path.name,
        sha256=hash.removeprefix("SHA256:"),
        size=int(size),
        location=str(path.parent.relative_to(top)),
    )


def _solve(tool: Apt, suite: str, packages: Iterable[str]) -> tuple[Artifact, ...]:
    """Return the files that apt would download to install `packages` on an empty system."""
    options = ["--print-uris", "--yes", "--quiet", "-o", "APT::Cmd::Pattern-Only=true"]
    answer = tool.run("apt-get", "install", *options, *packages)
    if answer.returncode:
        lines = scrub(answer.stdout + answer.stderr, tool.mirror.addresses).splitlines()
        errors = [line for line in lines if line.startswith((" ", "E: ", "Package "))]
        reasons = [line.removeprefix("E: ").strip() for line in errors]
        raise UnavailablePackageError(
            "\n    ".join([f"Debian {suite} cannot supply these packages:", *reasons[:12]]),
            "Check the names and versions under `apt`.",
        )
    artifacts = (_artifact(tool, *row) for row in _DOWNLOAD.findall(answer.stdout))
    return tuple(sorted(artifacts, key=lambda artifact: artifact.name))


def resolve_root(context: Context, suite: str) -> tuple[Artifact, ...]:
    """Return the packages of a minimal system that has apt."""
    with opened(context, suite) as tool:
        # Without usr-is-merged, apt would choose usrmerge and with it all of perl.
        merged = ["usr-is-merged"] if _is_listed(tool, "usr-is-merged") else []
        return _solve(tool, suite, ["?essential", "apt", "mawk", *merged])


def resolve(
    context: Context, suite: str, packages: Iterable[str], installed: Iterable[Artifact] = ()
) -> tuple[Artifact, ...]:
    """Return what to add to `installed` to have `packages`.

    That includes upgrades of installed packages if the mirror now has newer versions.
    """
    wanted = {_name(package): package for package in packages}
    if not wanted:
        return ()
    present = [artifact for artifact in installed if artifact.kind == "debian"]
    with opened(context, suite) as tool:
        listed = set(tool.run("apt-cache", "pkgnames", "--all-names").stdout.split())
        if unknown := sorted(wanted.keys() - listed):
            near = get_close_matches(unknown[0], listed, n=1, cutoff=0.8)
            raise UnavailablePackageError(
                f"Debian {suite} has no package {', '.join(unknown)}.",
                f"Did you mean {near[0]}?" if near else "Check the names under `apt`.",
            )
        kept = sorted({artifact.name for artifact in present} & listed - wanted.keys())
        solution = _solve(tool, suite, [*kept, *wanted.values()])
    hashes = {artifact.sha256 for artifact in present}
    return tuple(artifact for artifact in solution if artifact.sha256 not in hashes)


def offers(context: Context, suite: str, package: str) -> bool:
    """Return whether the suite has a package of exactly this name."""
    name = _name(package)
    with opened(context, suite) as tool:
        return _is_listed(tool, name)


def source_package(
    context: Context, suite: str, package: str, parts: Iterable[str]
) -> tuple[Artifact, ...]:
    """Return the files of a source package, in the order of `parts`: `orig` or `debian`.

    The version is the newest unless `package` names one. Nothing is downloaded, since a mirror can
    lack a part that the build does not need.
    """
    from debian.deb822 import Sources
    from debian.debian_support import Version

    name = _name(package)
    with opened(context, suite, sources=True) as tool:
        text = tool.run("apt-cache", "showsrc", name).stdout
    records = list(Sources.iter_paragraphs(text.splitlines(), use_apt_pkg=False))
    version = package.partition("=")[2]
    own = [each for each in records if each["Package"] == name and version in ("", each["Version"])]
    if not own:
        others = ", ".join(sorted({f"{each['Package']}={each['Version']}" for each in records}))
        raise UnavailablePackageError(
            f"Debian {suite} has no source package {package}.",
            f"It has {others}." if others else "Check the name and the suite.",
        )
    record = max(own, key=lambda each: Version(each["Version"]))
    return tuple(
        Artifact(
            kind="debian",
            name=name,
            version=record["Version"],
            file=file["name"],
            sha256=file["sha256"],
            size=int(file["size"]),
            location=record["Directory"],
        )
        for part in parts
        for file in _files_of_part(name, record["Checksums-Sha256"], part)
    )


def _files_of_part(package: str, files: list[dict[str, str]], part: str) -> list[dict[str, str]]:
    """Return the files of one part, with the main tarball before those of its components."""
    if found := [file for file in files if _PARTS[part].fullmatch(file["name"])]:
        return sorted(found, key=lambda file: (".orig-" in file["name"], file["name"]))
    raise InputError(
        f"Debian's source package {package} has no separate {part} file.",
        "Use its upstream part, with debian_patches: false.",
    )
