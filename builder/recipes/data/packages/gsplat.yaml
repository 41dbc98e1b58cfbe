version: 1
tried: {level: run, version: 1.5.3}
# Its published wheel holds only the source, which it compiles at its first use.
always_build: true
minutes: 49  # 20 .cu files and 9 C++ files
# gsplat/cuda/_backend.py imports it before the first kernel.
install_with: [packaging]

fixes:
  - name: gsplat-cxx20
    reason: setup.py asks for C++17, and torch's headers need C++20 from 2.14 on.
    source: setup.py of 1.5.3; ATen/ATen.h of torch 2.14.1
    when: {release: ">=1.5", torch: ">=2.14"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: setup.py, find: -std=c++17, replace: -std=c++20}

limits:
  - release: ">=1"
    arch: "<7"
    field: arch
    cause: arch-too-old
    why: its kernels call labeled_partition, which does not compile below 7.0
    source: ProjectionEWA3DGSFused.cu of 1.5.3; nerfstudio-project/gsplat issue 226

test:
  when: {uses_cuda: true}
  run: python -I -c "import torch, gsplat.csrc"
