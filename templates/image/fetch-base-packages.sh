#!/bin/sh
# Downloads packages and what they need into /packages, with the image's own package manager.
# Usage: fetch-base-packages.sh GCC PACKAGE...    GCC is a version to add if it is offered, or "".
# With ALONE set, apt fetches each package that it can, and nothing that the package needs.
# With USE_SNAPSHOTS set, a Debian image also reads those in SNAPSHOTS, and those that it names.
set -eu
gcc=$1
shift
mkdir -p /packages
if command -v apt-get >/dev/null; then
    [ ! -f /site-ca.pem ] || echo 'Acquire::https::CaInfo "/site-ca.pem";' >/etc/apt/apt.conf.d/99ca
    echo 'Acquire::Retries "3";' >/etc/apt/apt.conf.d/99retries
    if [ -n "${USE_SNAPSHOTS:-}" ] && grep -qx ID=debian /etc/os-release; then
        echo 'Acquire::Check-Valid-Until "false";' >/etc/apt/apt.conf.d/99snapshots
        own=/etc/apt/sources.list.d/debian.sources more=/etc/apt/sources.list.d/snapshots
        # Debian's images have each source's snapshot in a comment above it.
        dated='http[^ ]*/[0-9]\{8\}T[0-9]\{6\}Z'
        if grep -qs "^# $dated" $own; then
            sed -e '/^URIs:/d' -e "s,^# \($dated\),URIs: \1," $own >$more.sources
        fi
        keys=$(sed -n 's/^Signed-By: \(.*\)/[signed-by=\1]/p' $own 2>/dev/null | head -n 1)
        suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
        {
            sed -n "s,^# \(deb $dated\),\1,p" /etc/apt/sources.list 2>/dev/null || true
            # An archive lacks some of these suites, which apt reports and then passes over.
            for url in ${SNAPSHOTS:-}; do
                for part in "" -updates -security; do echo "deb $keys $url $suite$part main"; done
            done
        } >$more.list
    fi
    if [ -n "${NON_FREE:-}" ]; then
        find /etc/apt -name '*.sources' -o -name '*.list' |
            xargs sed -i 's/ main$/ main contrib non-free/'
    fi
    # NVIDIA's own list fails in images older than its current key. Nothing here needs it.
    apt-get update -qq || true
    if [ -n "$gcc" ] && apt-cache pkgnames | grep -qxF "g++-$gcc"; then
        set -- "$@" "g++-$gcc"
        echo "fact gcc=added"
    fi
    if [ -n "${ALONE:-}" ]; then
        cd /packages
        for pin; do apt-get download -qq -o APT::Sandbox::User=root -- "$pin" || true; done
    elif [ $# != 0 ]; then
        apt-get install -qq -y --download-only --no-install-recommends \
            -o Dir::Cache::Archives=/packages -- "$@"
    fi
else
    [ ! -f /site-ca.pem ] || cat /site-ca.pem >>/etc/pki/tls/certs/ca-bundle.crt
    manager=$(command -v dnf || command -v yum)
    for name in ${gcc:+"gcc-toolset-$gcc-gcc-c++" "devtoolset-$gcc-gcc-c++"}; do
        if "$manager" -q info "$name" >/dev/null 2>&1; then
            set -- "$@" "$name"
            echo "fact gcc=added"
            break
        fi
    done
    [ $# = 0 ] || "$manager" install -y --downloadonly --downloaddir=/packages \
        --setopt=install_weak_deps=False "$@"
fi
