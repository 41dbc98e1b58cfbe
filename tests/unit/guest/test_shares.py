"""Dividing a build's compiler calls between machines."""

import random

import pytest

from builder.guest.share.dividing import divide, weight


@pytest.mark.parametrize("seed", range(20))
def test_each_call_is_in_one_share_whatever_order_a_machine_lists_them_in(seed):
    chance = random.Random(seed)
    weights = {f"{n}.o": chance.choice([1, 1, 3, 9]) for n in range(chance.randint(1, 200))}
    count = chance.randint(1, 8)
    shares = divide(weights, count)
    assert sorted(name for share in shares for name in share) == sorted(weights)
    assert divide(dict(chance.sample(list(weights.items()), len(weights))), count) == shares
    loads = [sum(map(weights.get, share)) for share in shares]
    assert max(loads) - min(loads) <= max(weights.values())


def test_more_machines_than_calls():
    assert divide({"a": 1, "b": 2}, 10**9) == [["b"], ["a"]]


def test_a_batch_pays_for_its_headers_once_and_cuda_weighs_most(tmp_path):
    a, b, kernel, plain = files = [tmp_path / name for name in ("a.cpp", "b.cpp", "k.cu", "p.c")]
    for file in files:
        file.write_text("x" * 5000)
    assert weight([plain]) < weight([a]) < weight([a, b]) < 2 * weight([a]) < weight([kernel])
