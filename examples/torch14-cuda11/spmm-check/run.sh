#!/bin/sh
# Runs the check that build.sh made. Where the system has no cuSPARSE, a PyTorch install's serves.
set -eu
wheels=$(python3 -c '
import glob, sys
print(":".join(lib for path in sys.path for lib in glob.glob(path + "/nvidia/*/lib")))' || true)
LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${wheels:+$wheels:}${CUDA_HOME:-/usr/local/cuda}/lib64
export LD_LIBRARY_PATH
exec "$(dirname "$0")/spmm-check"
