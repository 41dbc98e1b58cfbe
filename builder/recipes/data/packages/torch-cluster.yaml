version: 1
tried: {level: run, version: 1.6.3}
minutes: 30  # 7 .cu files and 16 C++ files

rules:
  - why: It registers its operators with torch, and uses nothing of Python's API.
    source: csrc of 1.6.3
    any_python: true
  - why: FORCE_CUDA alone also builds a CPU twin of each module, which is never loaded.
    source: setup.py and torch_cluster/__init__.py of 1.6.3
    when: {release: ">=1.6", uses_cuda: true}
    env: {FORCE_ONLY_CUDA: "1"}

test:
  when: {release: ">=1.5"}
  run: >-
    python -I -c "from torch import tensor; from torch_cluster import grid_cluster;
    assert grid_cluster(tensor([[0.], [1.], [5.]]), tensor([2.])).tolist() == [0, 0, 2]"
