version: 1
tried: {level: run, version: 1.2.2}
minutes: 9  # 2 .cu files and 5 C++ files

rules:
  - why: It registers its operators with torch, and uses nothing of Python's API.
    source: csrc of 1.2.2
    any_python: true
  - why: FORCE_CUDA alone also builds a CPU twin of each module, which is never loaded.
    source: setup.py and torch_spline_conv/__init__.py of 1.2.2
    when: {release: ">=1.2.2", uses_cuda: true}
    env: {FORCE_ONLY_CUDA: "1"}

test:
  when: {release: ">=1.2"}
  run: >-
    python -I -c "from torch import tensor; from torch_spline_conv import spline_basis;
    basis, _ = spline_basis(tensor([[.375]]), tensor([5]), tensor([1]).byte(), 1);
    assert basis.tolist() == [[.5, .5]]"
