version: 1
tried: {level: run, version: 0.3.0}
minutes: 4  # 2 .cu files

fixes:
  - name: grouped-gemm-cxx20
    reason: setup.py asks for C++17, and torch's headers need C++20 from 2.14 on.
    source: setup.py of 0.3.0; ATen/ATen.h of torch 2.14.1
    when: {torch: ">=2.14"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: setup.py, find: -std=c++17, replace: -std=c++20}

limits:
  - arch: "<8"
    field: arch
    cause: arch-too-old
    why: its kernels are for bfloat16 tensor cores, which start with 8.0
    source: csrc/grouped_gemm.cu of 0.3.0

test:
  when: {uses_cuda: true}
  run: python -I -c "import torch, grouped_gemm_backend as m; m.gmm"
