version: 1
tried: {level: rehearsed, version: 0.21.7}
always_build: true
# A rehearsal for 9.0 saw a compiler take 8.8 GB.
memory_per_job: 9G
minutes: 302  # From that rehearsal: 94 generated .cu files, 14 others and 1 C++ file

rules:
  - why: With no GPU in sight and no arch list of its own, it leaves out its kernels.
    source: setup.py of 0.17.5 and 0.21.7
    when: {release: ">=0.15", uses_cuda: true}
    archs: {each: "{major}.{minor}"}
    env: {NATTEN_CUDA_ARCH: "{archs}"}
  - why: It would use a quarter of the cores. The shims keep the compilers to the build's jobs.
    source: setup.py of 0.17.5 and 0.21.7
    when: {release: ">=0.15", uses_cuda: true}
    env: {NATTEN_N_WORKERS: "32"}
  - why: It compiles through cmake, which it does not declare.
    source: setup.py and csrc/CMakeLists.txt of 0.21.7
    when: {release: ">=0.15", uses_cuda: true, unless_apt: [cmake]}
    requires: ["cmake>=3.20"]

fixes:
  - name: natten-cxx20
    reason: CMakeLists.txt asks for C++17, and torch's headers need C++20 from 2.14 on.
    source: csrc/CMakeLists.txt of 0.21.7; ATen/ATen.h of torch 2.14.1
    when: {release: ">=0.21", torch: ">=2.14"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: csrc/CMakeLists.txt, find: CXX_STD "17", replace: CXX_STD "20"}
      - {file: csrc/CMakeLists.txt, find: -std=c++17, replace: -std=c++20}

limits:
  - release: ">=0.21.7"
    torch: "<2.5"
    field: torch
    firm: true
    cause: torch-too-old
    why: its setup.py stops below torch 2.5. Release 0.17.5 takes 2.0 and newer
    source: setup.py of 0.17.5 and 0.21.7
  - release: ">=0.21.7"
    cuda: "<12"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: its cmake files ask for CUDA 12 or newer. Release 0.17.5 takes 11
    source: csrc/CMakeLists.txt of 0.21.7; setup.py of 0.17.5
  - release: ">=0.21.7"
    arch: "<5"
    field: arch
    firm: true
    cause: arch-too-old
    why: its kernels are for 5.0 and newer
    source: setup.py of 0.21.7

test:
  when: {release: ">=0.15", uses_cuda: true}
  run: python -I -c "import torch, natten.libnatten"
