#!/bin/bash
# Turns unpacked Debian packages into an installed system.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive PATH=/usr/sbin:/usr/bin:/sbin:/bin
cd /packages
mkdir -p /etc/dpkg/dpkg.cfg.d
printf '%s\n' 'path-exclude=/usr/share/doc/*' 'path-exclude=/usr/share/man/*' \
    'path-exclude=/usr/share/locale/*' >/etc/dpkg/dpkg.cfg.d/small
touch /var/lib/dpkg/status
ln -sf mawk /usr/bin/awk
install() { dpkg --force-depends --force-unsafe-io "$@"; }
for name in base-passwd base-files dpkg libc6 perl-base mawk debconf; do
    install --install "$name"_*.deb >/dev/null 2>&1
    rm "$name"_*.deb
done
install --unpack ./*.deb >/dev/null 2>&1
install --configure --pending >/dev/null
rm -r /packages /bootstrap.sh
