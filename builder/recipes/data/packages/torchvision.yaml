version: 1
tried: {level: run, version: 0.14.1}

repository:
  why: It publishes no sdist.
  url: https://github.com/pytorch/vision.git
  tag: "v{release}"

rules:
  - why: A tag's tree calls itself an alpha unless it is told its version.
    source: setup.py and version.txt of 0.14.1 and 0.21.0
    when: {version: ">0"}
    env: {BUILD_VERSION: "{version}"}

  - why: Its modules have dozens of small files, each of which parses torch's headers.
    source: torchvision/csrc of 0.21.0
    when: {release: ">=0.21"}
    batch: true

  - why: setup.py computes its need of Pillow.
    source: setup.py of 0.14.1 and 0.21.0
    run_requires: ["pillow>=5.3.0,!=8.3.*"]
  - why: These import PILLOW_VERSION, which Pillow 7 removed.
    source: pytorch/vision issue 1712
    when: {version: "<0.5"}
    run_requires: ["pillow<7"]

  - why: Without libpng-config on the path, it quietly builds with no PNG decoder.
    source: setup.py of 0.14.1 and 0.21.0
    when: {unless_apt: ["libpng*"]}
    conda: [libpng]
  - why: It does the same without jpeglib.h, which it seeks only in /usr and in these folders.
    source: setup.py of 0.14.1 and 0.21.0
    when: {unless_apt: ["libjpeg*"]}
    conda: [libjpeg-turbo]
    env: {TORCHVISION_INCLUDE: /opt/toolchain/include, TORCHVISION_LIBRARY: /opt/toolchain/lib}

test:
  when: {release: ">=0.3"}
  run: >-
    python -I -c "from torch import tensor; from torchvision.ops import nms;
    assert nms(tensor([[0., 0., 2., 2.], [0., 0., 2., 2.]]), tensor([1., 2.]), .5).tolist() == [1]"
