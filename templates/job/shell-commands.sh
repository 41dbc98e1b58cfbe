# What the user's own bash reads in `torchbuild shell`. A build that it starts sees none of this.
PS1='torchbuild:\w\$ '
# The tools of an older lock lack these two.
[ ! -x /opt/tools/bin/less ] || less() { /opt/tools/bin/less "$@"; }
[ ! -x /opt/tools/bin/nano ] || nano() { /opt/tools/bin/nano "$@"; }

# The tree is no repository. To git it looks like one whose only commit is the patched source.
git() {
    local -x GIT_PAGER=cat LESS=FRX
    [ ! -x /opt/tools/bin/less ] || GIT_PAGER=/opt/tools/bin/less
    if [[ $PWD/ == /build/src/* ]] && ! command git rev-parse --git-dir >/dev/null 2>&1; then
        local -x GIT_DIR=/tmp/source.git GIT_WORK_TREE=/build/src
        command git rev-parse --verify HEAD >/dev/null 2>&1 || (
            cd /build/pristine && GIT_WORK_TREE=$PWD &&
                command git init --quiet --initial-branch=main &&
                command git add --all --force &&
                command git -c user.name=torchbuild -c user.email= commit --quiet --allow-empty \
                    --message "The patched source"
        ) || return
    fi
    command git "$@"
}
