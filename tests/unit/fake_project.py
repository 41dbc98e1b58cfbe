"""A matrix of small local sources that builds in a fake runtime, with fake package solvers."""

import hashlib
import io
import json
import tarfile
from pathlib import Path

from builder.commands.matrix_build import build_matrix
from builder.commands.matrix_lock import Locks
from builder.lock.planning import load_plan
from builder.model.events import Note, ignore
from builder.model.lock import Artifact
from builder.model.manifest import Manifest
from builder.pipeline.run import Options, Run
from builder.pipeline.workspace import workspaces
from builder.recipes.recipe import project_of

MATRIX = Path("matrix.yaml")
EXTENSION = {"package": "ext", "source": "source", "torch": "2.6.0", "cuda": "none"}
TORCH = {"package": "torch", "known_fixes": False, "env": {"USE_SYSTEM_LIBS": "1"}}
"""The fields that make a build one of PyTorch."""


def _tar(name):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return content.getvalue()


def _stored(context, kind, name, version, suffix, content):
    file, sha256 = f"{name}-{version}{suffix}", hashlib.sha256(content).hexdigest()
    artifact = Artifact(
        kind=kind, name=name, version=version, file=file, sha256=sha256, size=len(content)
    )
    if not (path := context.store.path(artifact)).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return artifact


def _solve_conda(context, specs, glibc):
    """Give one package for the whole list."""
    if not specs:
        return ()
    if specs[0].startswith("python=") and any("micromamba" in spec for spec in specs):
        return (_stored(context, "conda", "micromamba", "2", ".tar.bz2", _tar("bin/micromamba")),)
    name, _, version = specs[0].partition("=")
    return (_stored(context, "conda", name, version, ".conda", str(specs).encode()),)


def _resolve_root(context, suite):
    data = _tar("./bin/sh")
    header = f"{'data.tar':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
    return (
        _stored(context, "debian", "libc6", "2.36", ".deb", f"!<arch>\n{header}".encode() + data),
    )


def _resolve_wheels(context, wanted, python, glibc, local=(), supplied=()):
    """Give wheels only for torch and NVIDIA's libraries."""
    names = sorted(set(map(project_of, wanted)) - set(supplied))
    names = [name for name in names if name.startswith(("torch", "nvidia-"))]
    return tuple(_stored(context, "pypi", name, "1", ".whl", name.encode()) for name in names)


SOLVERS = {
    "builder.solve.conda.packages.fetch_indexes": lambda context: None,
    "builder.solve.conda.packages.solve": _solve_conda,
    "builder.solve.debian.packages.resolve_root": _resolve_root,
    "builder.solve.debian.packages.resolve": lambda *arguments, installed: (),
    "builder.solve.pypi.packages.resolve": _resolve_wheels,
}


class Project:
    """Lives in the working directory, and starts with one extension named `a`."""

    def __init__(self, engine):
        self.engine, self.events, self.exit_code = engine, [], None
        Path("source").mkdir()
        Path("source/setup.py").write_text("setup()")
        self.define(a={})

    def define(self, **builds):
        """Write the matrix. Each build has these fields on top of those of `EXTENSION`."""
        rows = [{"name": name, **EXTENSION, **fields} for name, fields in builds.items()]
        rows = [{name: x for name, x in row.items() if x is not None} for row in rows]
        MATRIX.write_text(json.dumps({"builds": rows}))

    def build(self, *names, **options):
        """Run `matrix build`, and return each entry's failure cause, or else its status."""
        self.events.clear()
        summary, self.exit_code = build_matrix(
            MATRIX, names, Options(**options), self.events.append, everything=True, shard=None
        )
        return [outcome.cause or outcome.status for outcome in summary.entries]

    def jobs(self):
        """Lock every entry."""
        plan = load_plan(MATRIX, None)
        with Run(Options(), ignore, lambda: self.engine) as run:
            return Locks(run, plan, "update").lock_all(plan.entries)

    def folder(self, name="a"):
        (found,) = Path("dist").glob(f"{name}-*")
        return found

    def manifest(self, name="a"):
        return Manifest.read(self.folder(name) / "manifest.json")

    def log(self, name="a"):
        return (self.folder(name) / "build.log").read_text().splitlines()

    def wheels(self, name="a"):
        return list(self.folder(name).glob("*.whl"))

    @property
    def workspace(self):
        (found,) = workspaces(self.engine)
        return found

    @property
    def notes(self):
        """The text of the last run's notes."""
        return "\n".join(event.text for event in self.events if isinstance(event, Note))
