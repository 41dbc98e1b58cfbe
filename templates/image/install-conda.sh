#!/bin/sh
# Installs exactly the conda packages in /packages: install-conda.sh PREFIX [FOLDER_TO_LEAVE_OUT...]
set -eu
/opt/micromamba create --yes --quiet --offline --no-rc --no-env --no-pyc --root-prefix /tmp/mamba \
    --prefix "$1" --file /packages/explicit.txt
rm -rf /packages /tmp/mamba
# No build reads these: 0.4 GB of manuals, locales and compilers for Objective-C.
cd "$1"
shift
rm -rf "$@" man share/doc share/info share/locale share/man ./*/sysroot/usr/lib64/locale \
    libexec/gcc/*/*/cc1obj libexec/gcc/*/*/cc1objplus
