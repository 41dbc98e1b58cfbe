version: 1
tried: {level: run, version: 0.20.4}
always_build: true
minutes: 6  # 2 .cu files and 2 C++ files

rules:
  - why: With no GPU in sight, it compiles the CPU's ops in place of CUDA's, under the same names.
    source: accelerator/real_accelerator.py and op_builder/cpu/fused_adam.py of 0.20.4
    when: {uses_cuda: true}
    env: {DS_ACCELERATOR: cuda}
  - why: It compiles no op unless it is asked. The others are still compiled at their first use.
    source: setup.py and op_builder/ of 0.20.4
    when: {uses_cuda: true}
    switches: {DS_BUILD_FUSED_ADAM: true, DS_BUILD_FUSED_LION: true}
  - why: setup.py adds this when it builds for CUDA.
    source: setup.py of 0.20.4
    when: {uses_cuda: true, unless_set: [DS_ACCELERATOR]}
    run_requires: [nvidia-ml-py]

limits:
  - release: ">=0.20"
    torch: "<2"
    field: torch
    cause: torch-too-old
    why: it requires torch 2.0 or newer
    source: requirements/requirements.txt of 0.20.4

test:
  when: {uses_cuda: true, enabled: [DS_BUILD_FUSED_ADAM]}
  run: python -I -c "from deepspeed.ops.adam.fused_adam_op import multi_tensor_adam"
