version: 1
tried: {level: run, version: 2.2.0}
minutes: 35  # 58 .cu files and 78 C++ files, in batches

rules:
  - why: Its one module has 136 files, each of which parses torch's headers.
    source: mmcv/ops/csrc/pytorch of 2.2.0
    when: {release: ">=2"}
    batch: true
  - why: >-
      The opencv-python that it requires needs libGL, which the clean container lacks. The headless
      build is unpacked after it, into the same folder.
    source: setup.py of mmcv 2.2.0; the libraries of opencv-python 5.1.0.95
    when: {base: false, unless_apt: ["libgl*", "*mesa*", ffmpeg, "*opencv*"]}
    requires: [opencv-python-headless]

fixes:
  - name: mmcv-version
    reason: setup.py reads its version through locals(), which Python 3.13 no longer fills.
    source: cvg/mpsfm issue 7; setup.py of 2.0.1 to 2.2.0
    when: {python: ">=3.13"}
    prevents: python-too-new
    optional: true
    edits:
      - file: setup.py
        find: return locals()['__version__']
        replace: return __import__('runpy').run_path(version_file)['__version__']

  - name: mmcv-cxx17
    reason: setup.py asks for C++14, and torch's headers need C++17 from 2.1 on.
    source: open-mmlab/mmcv issue 2949; setup.py of 2.0.1
    when: {release: "<2.1", torch: ">=2.1"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: setup.py, find: "['cxx'] = ['-std=c++14']", replace: "['cxx'] = []"}
      - {file: setup.py, find: "['nvcc'] += ['-std=c++14']", replace: "['nvcc'] += []"}

  - name: mmcv-cxx20
    reason: setup.py asks for C++17, and torch's headers need C++20 from 2.14 on.
    source: setup.py of 2.1.0 and 2.2.0; ATen/ATen.h of torch 2.14.1
    when: {release: ">=2.1", torch: ">=2.14"}
    prevents: cxx-standard
    optional: true
    edits:
      - {file: setup.py, find: "['cxx'] = ['-std=c++17']", replace: "['cxx'] = []"}
      - {file: setup.py, find: "['nvcc'] += ['-std=c++17']", replace: "['nvcc'] += []"}

test:
  when: {release: ">=2", uses_cuda: true}
  run: python -I -c "import torch, mmcv._ext as m; print(m.get_compiling_cuda_version())"
