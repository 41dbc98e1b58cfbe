version: 1
tried: {level: run, version: 1.2.2}
minutes: 14  # 2 .cu files, and 5 C++ files twice

rules:
  - why: It registers its operators with torch, and uses nothing of Python's API.
    source: csrc of 1.2.2
    any_python: true

test:
  when: {release: ">=1.2"}
  run: >-
    python -I -c "from torch import tensor; from torch_spline_conv import spline_basis;
    basis, _ = spline_basis(tensor([[.375]]), tensor([5]), tensor([1]).byte(), 1);
    assert basis.tolist() == [[.5, .5]]"
