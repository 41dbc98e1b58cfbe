# How PyTorch is built, era by era. Rules apply in order, and a later requirement or switch replaces
# an earlier one. `when` is described by the class When in ../recipes_rules.py.
# Switches carry their modern names. "Spack" is its py-torch recipe; "#N" is pytorch/pytorch's.
version: 1

repositories:
  torch: https://github.com/pytorch/pytorch.git

negative_switches: {torch: "<1.3"}

rules:
  # Build tools

  - why: Both stamp variables are needed. A number above 1 would add .postN.
    source: tools/generate_torch_version.py
    command: setup.py
    version_variables: [PYTORCH_BUILD_VERSION]
    env: {PYTORCH_BUILD_NUMBER: "1"}
    requires: [ninja, numpy, pyyaml, requests, six, typing-extensions]

  - why: Vendored projects declare a minimum that cmake 4 refuses; setup.py imports wheel's command.
    source: "#150167, #150328; Spack"
    when: {torch: "<2.8"}
    requires: ["cmake>=3.18,<4", "setuptools<80", "wheel<0.46"]

  - why: The bindings use NumPy 1's C API, and the scripts import pkg_resources.packaging.
    source: Spack; torch/utils/cpp_extension.py
    when: {torch: "<2.3"}
    requires: ["numpy<2", "setuptools<70"]

  - why: cmake 3.27 begins to retire the FindCUDA and FindPythonLibs modules that these use.
    source: cmake policies CMP0146 and CMP0148
    when: {torch: "<2"}
    requires: ["cmake>=3.13,<3.27"]

  - why: The scripts reach distutils.version without importing it.
    source: darglein/ADOP issue 87; README.md of each release
    when: {torch: "<1.11"}
    requires: ["setuptools<59.6", cffi, future]

  - why: The code generator calls yaml.load with no Loader.
    source: aten/src/ATen/cwrap_parser.py
    when: {torch: "<1.5"}
    requires: ["pyyaml<6"]

  - why: These predate cmake's own handling of the CUDA 11 toolkit and of newer policies.
    source: Spack
    when: {torch: "<1.5"}
    requires: ["cmake>=3.13,<3.19"]

  - why: Python 2 has no typing module.
    source: Spack
    when: {python: "<3.5"}
    requires: [typing]

  - why: Python 3.6 has no dataclasses module.
    source: Spack
    when: {torch: ">=1.7", python: "<3.7"}
    requires: [dataclasses]

  - why: The code generator imports astunparse.
    source: Spack
    when: {torch: ">=1.9,<2.9"}
    requires: [astunparse]

  - why: The metadata moved to pyproject.toml.
    source: Spack; conda-forge's pytorch recipe
    when: {torch: ">=2.8"}
    requires: ["cmake>=3.27,<4", packaging, "setuptools>=77,<80", wheel]

  - why: setuptools 80 and 81 are accepted.
    source: conda-forge's pytorch recipe
    when: {torch: ">=2.10"}
    requires: ["setuptools>=77,<82"]

  - why: The back end is scikit-build-core, and setup.py no longer makes wheels.
    source: "#189758"
    when: {torch: ">=2.14"}
    command: pep517
    requires: [build, "scikit-build-core>=1.0"]

  # Features

  - why: The C++ test programs are of no use in a wheel. The compilers already have a cache.
    source: pytorch/builder, manywheel/build_common.sh
    switches: {BUILD_TEST: false, USE_CCACHE: false, USE_ROCM: false, USE_MPI: false}

  - why: Said outright, so that a toolkit in the base is neither missed nor picked up unasked.
    source: setup.py
    switches: {USE_CUDA: false, USE_CUDNN: false}
  - why: The entry asks for CUDA.
    source: setup.py
    when: {toolkit: [conda, other]}
    switches: {USE_CUDA: true}
  - why: The entry asks for cuDNN.
    source: setup.py
    when: {cudnn: true}
    switches: {USE_CUDNN: true}
  - why: NCCL needs CUDA.
    source: setup.py
    when: {toolkit: [none]}
    switches: {USE_NCCL: false}

  - why: The lean profile leaves out distributed training, mobile back ends and Caffe2.
    source: setup.py
    when: {profile: lean}
    switches:
      USE_DISTRIBUTED: false
      USE_NCCL: false
      USE_NNPACK: false
      USE_QNNPACK: false
      USE_PYTORCH_QNNPACK: false
      USE_XNNPACK: false
      BUILD_CAFFE2_OPS: false

  - why: Without a BLAS the build passes, and torch.linalg fails at run time.
    source: cmake/Dependencies.cmake
    env: {BLAS: OpenBLAS}
  - why: OpenBLAS comes from conda-forge, which serves every base, unless the entry brings its own.
    source: cmake/Modules/FindOpenBLAS.cmake
    when: {unless_apt: ["libopenblas*", "openblas*"]}
    conda: [openblas]
