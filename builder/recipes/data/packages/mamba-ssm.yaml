version: 1
tried: {level: run, version: 2.3.2.post1}
minutes: 19  # 9 .cu files and 1 C++ file

repository:
  why: These sdists lack the kernels. Read in 1.2.0.post1, 2.2.2 and 2.2.4.
  release: "<2.2.5"
  url: https://github.com/state-spaces/mamba.git
  tags: {1.2.0.post1: v1.2.0.post1, 2.2.2: v2.2.2, 2.2.4: v2.2.4}

rules:
  - why: It first tries to download a wheel from its releases page.
    source: setup.py of 2.3.2.post1
    env: {MAMBA_FORCE_BUILD: "TRUE"}

fixes:
  - name: mamba-cxx20
    reason: setup.py asks for C++17, and torch's headers need C++20 from 2.14 on.
    source: state-spaces/mamba pull request 1000; setup.py of 2.2.2 to 2.3.2.post1
    when: {release: ">=2.2.2", torch: ">=2.14"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: setup.py, find: -std=c++17, replace: -std=c++20, count: 4}

limits:
  - release: ">=1.0.9"
    torch: "<1.12"
    field: torch
    cause: torch-too-old
    why: it is documented for torch 1.12 and newer
    source: README.md of 1.2.0.post1
  - release: "<2.2.2"
    torch: ">=2.14"
    field: torch
    cause: cxx-standard
    why: it compiles as C++17, and this torch's headers need C++20
    source: setup.py of 1.2.0.post1; ATen/ATen.h of torch 2.14.1
  - release: "<2.2.6"
    cuda: ">=13"
    field: cuda
    firm: true
    cause: cuda-api-removed
    why: it calls cub::LaneId and cub::CTA_SYNC, which CUDA 13 removed. Release 2.2.6.post3 does not
    source: reverse_scan.cuh of 2.2.5 and 2.2.6.post3; state-spaces/mamba issue 772
  - release: ">=1.1.1"
    cuda: "<11.6"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: its setup.py stops below CUDA 11.6
    source: setup.py of 1.2.0.post1 to 2.3.2.post1

test:
  when: {uses_cuda: true}
  run: python -I -c "import torch, selective_scan_cuda as m; m.fwd"
