#!/bin/bash
# What `torchbuild shell` runs in the container: shell.sh [COMMAND]
source /build/inputs/environment.sh
export TORCHBUILD_IN_SHELL=1
umask 022
mkdir -p /build/state /tmp/commands
[ -d /build/src ] || cp -a /build/pristine /build/src
cd /build/src

edits="/opt/tools/bin/python -Es /opt/torchbuild/builder/guest/run.py build.edits"
cat >/tmp/commands/rebuild <<SCRIPT
#!/bin/bash
$edits collect
touch /build/state/rebuilt-in-shell
trap '$edits mark' EXIT
bash /build/inputs/build.sh
SCRIPT
printf '#!/bin/sh\nexec %s save "$@"\n' "$edits" >/tmp/commands/save-patch
chmod +x /tmp/commands/*
export PATH=/tmp/commands:$PATH

$edits enter
if [ $# = 0 ]; then
    # With --rcfile, bash would read a base image's own start-up file too, which can reset PATH.
    PROMPT_COMMAND='unset PROMPT_COMMAND; source /build/inputs/shell-commands.sh' bash --norc
else
    bash -c "source /build/inputs/shell-commands.sh; $1"
fi
code=$?
$edits leave
exit $code
