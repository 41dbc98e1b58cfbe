"""Turns entries into the jobs of a CI system."""

import io
import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML

from builder.errors import InputError
from builder.matrix.listing import record
from builder.matrix.shards import split
from builder.model.entry import Entry

GITHUB_JOBS = 256
# GitLab's default is an hour.
_GITLAB_HOURS = 6
# A runner can allow less than the job asks for. The last twelfth is for saving caches and logs.
_GITLAB_TIME_LIMIT = f'"$((${{CI_JOB_TIMEOUT:-{_GITLAB_HOURS * 3600}}} * 11 / 12))s"'
# With no cache server, the shares' objects travel as artifacts.
_GITLAB_FOLDER = "dist/.compiler-cache"
_GITLAB_CACHE = f'export TORCHBUILD_REMOTE_CACHE="${{TORCHBUILD_REMOTE_CACHE:-{_GITLAB_FOLDER}}}"'


def github_matrix(
    entries: Sequence[Entry], shards: int | None = None, shares: int | None = None
) -> str:
    """Return a GitHub Actions matrix as one line of JSON. Each job builds its `ids`.

    $GITHUB_OUTPUT needs it on one line. With `shares`, it has the jobs that come first, each of
    which compiles its `share`.
    """
    jobs = _jobs(entries, shards)
    if (count := len(jobs) * (shares or 1)) > GITHUB_JOBS:
        fix = f"Group the entries with --shards {GITHUB_JOBS // (shares or 1)} or fewer."
        raise InputError(
            f"GitHub Actions allows {GITHUB_JOBS} jobs, and this matrix has {count:,}.",
            "Ask for fewer --shares." if (shares or 1) > GITHUB_JOBS else fix,
        )
    parts = [{"share": f"{index + 1}/{shares}"} for index in range(shares)] if shares else [{}]
    include = [
        ({"id": name} if shards else record(job[0])) | {"ids": " ".join(e.id for e in job)} | part
        for name, job in jobs.items()
        for part in parts
    ]
    return json.dumps({"include": include})


def _gitlab_jobs(name: str, command: str, shares: int | None) -> dict[str, object]:
    """Return the job that runs `command`, after any that compile its shares."""
    job = {"stage": "build", "timeout": f"{_GITLAB_HOURS}h"}
    last = job | {"script": [command], "artifacts": {"when": "always", "paths": ["dist/"]}}
    if not shares or shares == 1:
        return {name: last}
    first = job | {
        "parallel": shares,
        # The last job compiles whatever is missing.
        "allow_failure": True,
        "script": [_GITLAB_CACHE, f'{command} --share "$CI_NODE_INDEX/$CI_NODE_TOTAL"'],
        "artifacts": {"when": "always", "paths": ["dist/"], "expire_in": "1 week"},
    }
    after = {"needs": [f"{name}-share"], "script": [_GITLAB_CACHE, command]}
    wheels = {"when": "always", "paths": ["dist/"], "exclude": [f"{_GITLAB_FOLDER}/**/*"]}
    return {f"{name}-share": first, name: last | after | {"artifacts": wheels}}


def gitlab_pipeline(
    entries: Sequence[Entry],
    file: Path,
    shards: int | None = None,
    *,
    locked: bool,
    shares: int | None = None,
) -> str:
    """Return a GitLab child pipeline as YAML, for runners that have torchbuild and an engine.

    With `locked`, a job fails rather than lock its entries anew.
    """
    command = f"torchbuild matrix build -f {shlex.quote(file.as_posix())}"
    if locked:
        command += " --locked"
    command += f" --time-limit {_GITLAB_TIME_LIMIT}"
    pipeline: dict[str, object] = {}
    for name, job in _jobs(entries, shards).items():
        pipeline |= _gitlab_jobs(name, f"{command} {shlex.join(entry.id for entry in job)}", shares)
    # GitLab fails a pipeline that has no job.
    empty = {"nothing-to-build": {"stage": "build", "script": ["echo Nothing to build."]}}
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**30
    yaml.dump(pipeline or empty, text)
    return text.getvalue().rstrip("\n")


def _jobs(entries: Sequence[Entry], shards: int | None) -> dict[str, tuple[Entry, ...]]:
    if not shards:
        return {entry.id: (entry,) for entry in entries}
    parts = enumerate(split(entries, shards), 1)
    return {f"shard-{index}-of-{shards}": part for index, part in parts}
