version: 1
tried: {level: rehearsed, version: 0.0.35}
minutes: 24  # 11 .cu files and 2 C++ files

limits:
  # Not firm: with no pin, an older Python or an older lock gets a release that does compile.
  - release: ">=0.0.36"
    cuda: ">0"
    field: cuda
    cause: built-without-cuda
    why: from 0.0.36 on it is pure Python. Install it with pip, or build xformers==0.0.35
    source: setup.py of 0.0.36
  - release: "==0.0.35"
    cuda: "<12.5"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: below CUDA 12.5 its setup.py fails on a file that the sdist lacks
    source: setup.py of 0.0.35
  - release: ">=0.0.35"
    torch: "<2.10"
    field: torch
    cause: torch-too-old
    why: it requires torch 2.10 or newer
    source: requirements.txt of 0.0.35; pyproject.toml of 0.0.36

test:
  when: {release: "==0.0.35", uses_cuda: true}
  run: python -I -c "from xformers._cpp_lib import _cpp_library_load_exception as e; assert not e, e"
