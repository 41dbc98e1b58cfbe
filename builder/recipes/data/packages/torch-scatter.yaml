version: 1
tried: {level: run, version: 2.1.2}
minutes: 20  # 3 .cu files, and 7 C++ files twice

rules:
  - why: It registers its operators with torch, and uses nothing of Python's API.
    source: csrc of 2.1.2
    any_python: true
  - why: setup_requires would download pytest-runner in the middle of the build.
    source: setup.py of 2.0.7
    when: {version: "<2.0.9"}
    requires: ["pytest-runner<6"]

limits:
  - release: ">=2.1.2"
    torch: "<1.10"
    field: torch
    cause: torch-too-old
    why: it includes a header that torch 1.8 lacks, and is meant for 1.11 and newer. Try release 2.1.1
    source: rusty1s/pytorch_scatter issue 396
  - release: "==2.0.9"
    torch: ">=1.13"
    cuda: ">=10.2"
    field: torch
    cause: torch-api-removed
    why: its cast from c10::Half is reported to be ambiguous. Release 2.1.0 mends that
    source: rusty1s/pytorch_scatter issue 337

test:
  when: {release: ">=2"}
  run: >-
    python -I -c "from torch import tensor; from torch_scatter import scatter_max;
    assert scatter_max(tensor([1., 3., 2.]), tensor([0, 0, 1]))[0].tolist() == [3, 2]"
