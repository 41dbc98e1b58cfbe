import re
import runpy
from pathlib import Path

import pytest

GENERATOR = runpy.run_path(Path(__file__).parents[3] / "scripts" / "generate_reference.py")
PAGE = GENERATOR["REFERENCE"].read_text(encoding="utf-8")
STALE = "Run scripts/generate_reference.py."


def test_the_schema_is_current():
    assert GENERATOR["SCHEMA"].read_text(encoding="utf-8") == GENERATOR["json_schema"](), STALE


def test_the_reference_is_current():
    assert GENERATOR["reference"](PAGE) == PAGE, STALE


@pytest.mark.parametrize("example", re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
def test_the_examples_load(load, example):
    if "builds:" not in example:
        example = "builds:\n- name: a\n  torch: 2.7.1\n  " + example.replace("\n", "\n  ")
    assert load(example)


def test_each_row_of_spellings_gives_one_entry(entry):
    table = PAGE.partition("| Key | Spellings |")[2].partition("\n\n")[0]
    rows = [re.findall(r"`(.*?)`", row) for row in table.splitlines()[2:]]
    assert rows
    for key, *spellings in rows:
        assert len({entry(**{key: text}).model_dump_json() for text in spellings}) == 1, key
