from textwrap import dedent

import pytest

from builder.errors import InputError
from builder.matrix.load import load_matrix


@pytest.fixture
def write(tmp_path):
    def write_matrix(text):
        path = tmp_path / "matrix.yaml"
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return path

    return write_matrix


@pytest.fixture
def load(write):
    return lambda text: load_matrix(write(text)).entries


@pytest.fixture
def refusal(load, tmp_path):
    """The error of a matrix, with its folder left out."""

    def message(text):
        with pytest.raises(InputError) as caught:
            load(text)
        assert caught.value.fix
        return str(caught.value).replace(f"{tmp_path}/", "")

    return message


@pytest.fixture
def build():
    """The text of one extension build. The first of `keys` is on line 3."""

    def text(**keys):
        name = keys.pop("name", "ext")
        keys |= {k: v for k, v in {"package": "ext", "torch": "2.7.1"}.items() if k not in keys}
        return f"builds:\n  - name: {name}\n" + "".join(f"    {k}: {v}\n" for k, v in keys.items())

    return text


@pytest.fixture
def entry(load, build):
    def only(**keys):
        (found,) = load(build(**keys))
        return found

    return only
