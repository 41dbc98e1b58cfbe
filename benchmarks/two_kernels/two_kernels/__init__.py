"""Registers `torch.ops.two_kernels.affine_`."""

from pathlib import Path

import torch

torch.ops.load_library(Path(__file__).with_name("_ops.so"))
