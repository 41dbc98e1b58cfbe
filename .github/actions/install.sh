#!/usr/bin/env bash
# Installs the torchbuild of this checkout for the job's later steps, and nothing else on PATH.
set -euo pipefail
home=$RUNNER_TEMP/torchbuild
if [ ! -e "$home/bin/torchbuild" ]; then
    "${PYTHON:-python3}" -m venv "$home/venv"
    "$home/venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        "$(cd "$(dirname "$0")/../.." && pwd)"
    mkdir -p "$home/bin"
    ln -s "$home/venv/bin/torchbuild" "$home/bin/"
fi
echo "$home/bin" >>"$GITHUB_PATH"
