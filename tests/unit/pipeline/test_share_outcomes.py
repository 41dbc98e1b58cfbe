"""How `matrix build --share` ends, and the jobs that CI systems get for it."""

import json
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from builder.commands.matrix_build import build_matrix
from builder.errors import InputError
from builder.matrix import fanout
from builder.model.events import ignore
from builder.pipeline.run import Options


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({}, "--remote-cache"),
        ({"remote_cache": "c", "no_cache": True}, "--no-cache"),
        ({"remote_cache": "c", "rehearse": True}, "--rehearse"),
    ],
)
def test_a_share_that_could_reach_no_other_job_is_refused(options, named):
    share = Options(share=(1, 2), **options)
    with pytest.raises(InputError, match=named):
        build_matrix(Path("matrix.yaml"), None, share, ignore, everything=False, shard=None)


def test_each_job_gets_its_shares(project):
    project.define(a={}, b={})
    entries = [job.entry for job in project.jobs()]
    rows = json.loads(fanout.github_matrix(entries, shares=2))["include"]
    assert [(row["ids"], row["share"]) for row in rows] == [
        (entry.id, share) for entry in entries for share in ("1/2", "2/2")
    ]
    with pytest.raises(InputError, match="--shards 1 or fewer"):
        fanout.github_matrix(entries, shares=200)
    text = fanout.gitlab_pipeline(entries, Path("m.yaml"), locked=True, shares=3)
    jobs, name = YAML(typ="safe").load(text), entries[0].id
    first, last = jobs[f"{name}-share"], jobs[name]
    assert (first["parallel"], first["allow_failure"], last["needs"]) == (
        3,
        True,
        [f"{name}-share"],
    )
    assert first["script"][1] == last["script"][1] + ' --share "$CI_NODE_INDEX/$CI_NODE_TOTAL"'
