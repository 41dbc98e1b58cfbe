version: 1
tried: {level: rehearsed, version: 2.8.3.post2}
# A rehearsal for 9.0 saw a compiler take 7.3 GB.
memory_per_job: 8G
minutes: 266  # From a rehearsal: 72 .cu files and 1 C++ file

rules:
  - why: It first tries to download a wheel from its releases page.
    source: setup.py of 2.8.3.post2
    env: {FLASH_ATTENTION_FORCE_BUILD: "TRUE"}
  - why: It has its own arch list. nvcc's four threads would multiply the memory of each job.
    source: setup.py of 2.8.3.post2
    when: {uses_cuda: true}
    env: {FLASH_ATTN_CUDA_ARCHS: "{archs}", NVCC_THREADS: "1"}

fixes:
  - name: flash-attn-cxx20
    reason: setup.py asks for C++17, and torch's headers need C++20 from 2.14 on.
    source: Dao-AILab/flash-attention issue 2863; setup.py of 2.7.0.post2 and 2.8.3.post2
    when: {release: ">=2.7", torch: ">=2.14"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: setup.py, find: -std=c++17, replace: -std=c++20, count: 4}

limits:
  - release: ">=2"
    arch: "<=7.5"
    field: arch
    firm: true
    cause: arch-too-old
    why: from 2.0 on it runs on 8.0 and newer only. Release 1.0.9 also runs on 7.5, and torch's own
      scaled_dot_product_attention on any GPU
    source: flash_api.cpp of 2.6.0.post1, 2.7.0.post2 and 2.8.3.post2; its issue 762
  - arch: "<7.5"
    field: arch
    firm: true
    cause: arch-too-old
    why: no release runs below 7.5. torch's own scaled_dot_product_attention does
    source: fmha_api.cpp of 1.0.9; its issue 629
  - release: "<2.7.1"
    arch: ">=10"
    field: arch
    firm: true
    cause: arch-too-new
    why: it rejects a GPU newer than 9.0 when it is called. Release 2.8.3 accepts them
    source: fmha_api.cpp of 1.0.9; flash_api.cpp of 2.6.0.post1, 2.7.0.post2 and 2.8.3.post2
  - release: ">=2.7"
    cuda: "<11.7"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: its setup.py stops below CUDA 11.7
    source: setup.py of 2.7.0.post2 and 2.8.3.post2
  - release: ">=2.5.3"
    cuda: "<11.6"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: its setup.py stops below CUDA 11.6
    source: setup.py of 2.6.0.post1; haotian-liu/LLaVA issue 1140, for 2.5.3
  - release: ">=1.0.9"
    cuda: "<11"
    field: cuda
    firm: true
    cause: cuda-too-old
    why: its setup.py stops below CUDA 11
    source: setup.py of 1.0.9
  - release: ">=2.8"
    torch: "<2.2"
    field: torch
    cause: torch-too-old
    why: it is documented for torch 2.2 and newer
    source: README.md of 2.8.3.post2
  - release: ">=1.0.9"
    torch: "<1.12"
    field: torch
    cause: torch-too-old
    why: it is documented for torch 1.12 and newer
    source: README.md of 1.0.9 and 2.7.0.post2
  - release: "<2.7"
    torch: ">=2.14"
    field: torch
    cause: cxx-standard
    why: it compiles as C++17, and this torch's headers need C++20
    source: setup.py of 1.0.9 and 2.6.0.post1; ATen/ATen.h of torch 2.14.1

test:
  when: {release: ">=2", uses_cuda: true}
  run: python -I -c "import torch, flash_attn_2_cuda as m; m.fwd"
