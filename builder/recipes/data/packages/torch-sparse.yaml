version: 1
tried: {level: rehearsed, version: 0.6.18}
minutes: 31  # 4 .cu files and 23 C++ files
# torch_sparse/storage.py imports torch_scatter, which has no published wheel.
install_with: [torch-scatter]
imports_alone: false

rules:
  - why: It registers its operators with torch, and uses nothing of Python's API.
    source: csrc of 0.6.18
    any_python: true
  - why: FORCE_CUDA alone also builds a CPU twin of each module, which is never loaded.
    source: setup.py and torch_sparse/__init__.py of 0.6.18
    when: {release: ">=0.6.13", uses_cuda: true}
    env: {FORCE_ONLY_CUDA: "1"}

test:
  when: {release: ">=0.6"}
  run: >-
    python -I -c "import glob, importlib.util, torch;
    (folder,) = importlib.util.find_spec('torch_sparse').submodule_search_locations;
    torch.ops.load_library(max(glob.glob(folder + '/_convert*.so')));
    assert torch.ops.torch_sparse.ind2ptr(torch.tensor([0, 0, 1]), 2).tolist() == [0, 2, 3]"
