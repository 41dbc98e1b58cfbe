version: 1
tried: {level: run, version: 1.7.0}
minutes: 7  # 3 .cu files and 1 C++ file

repository:
  why: These sdists lack the kernels. Read in 1.1.1, 1.4.0 and 1.5.0.post8.
  release: "<1.5.1"
  url: https://github.com/Dao-AILab/causal-conv1d.git
  tags: {1.1.1: v1.1.1, 1.4.0: v1.4.0, 1.5.0.post8: v1.5.0.post8}

rules:
  - why: It first tries to download a wheel from its releases page.
    source: setup.py of 1.7.0
    env: {CAUSAL_CONV1D_FORCE_BUILD: "TRUE"}

limits:
  - release: ">=1.1.1"
    cuda: "<11.6"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: its setup.py stops below CUDA 11.6
    source: setup.py of 1.1.1 and 1.7.0
  - cuda: "==13.*"
    arch: "==10.3"
    field: arch
    cause: wrong-results
    why: CUDA 13's code for that arch is reported to compute wrong values. Code for 10.0 runs there
    source: Dao-AILab/causal-conv1d issue 105

test:
  when: {uses_cuda: true}
  run: python -I -c "import torch, causal_conv1d_cuda as m; m.causal_conv1d_fwd"
