#!/usr/bin/env bash
# Installs Maitre on a minimal Debian in a chroot, where an ordinary user imports, trains and
# predicts: first from the .deb, then from a clone of HEAD that is deleted after `cmake --install`.
# Needs root, debootstrap, iproute2 and 4 GB, so it is not part of CI.
# It shares this machine's ccache, which helps if the machine is up to date and LANG is C.UTF-8.
# Usage: scripts/check-install.sh [CMAKE_OPTION...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
system=$scratch/system
compiler_cache=$(ccache --get-config cache_dir)

# inside [--net] SCRIPT: runs it in the chroot. Its mounts and processes end with it, and with --net
# it has a loopback of its own and no other network.
inside() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  unshare --mount --pid --fork --kill-child "${@:1:$#-1}" bash -euc '
    [[ $4 != --net ]] || ip link set lo up
    mount -t proc proc "$1/proc"
    mount -t tmpfs -o mode=1777 tmpfs "$1/dev/shm"
    mount --bind "$2" "$1/var/cache/ccache"
    chroot "$1" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 \
      DEBIAN_FRONTEND=noninteractive CCACHE_DIR=/var/cache/ccache MAITRE_JOBS="$5" \
      bash -euo pipefail -c "$3"' _ "$system" "$compiler_cache" "${!#}" "$1" "$(job_count)"
}

# as USER SCRIPT: runs it in that user's home, with no network.
as() {
  inside --net "cd ~$1
    setpriv --reuid $1 --regid $1 --init-groups --reset-env bash -euo pipefail -c ${2@Q}"
}

echo '== A minimal system, with the package sources of this one'
# shellcheck disable=SC2016 # These are apt's own variables.
read -r release mirror < <(apt-get indextargets --format '$(CODENAME) $(REPO_URI)' \
  'Label: Debian' 'Identifier: Packages' | grep -v '^[a-z]*-')
debootstrap --variant=minbase "$release" "$system" "$mirror" >/dev/null
rm "$system/etc/apt/sources.list"
cp -r /etc/apt/sources.list* "$system/etc/apt"
echo force-unsafe-io >"$system/etc/dpkg/dpkg.cfg.d/scratch"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d" # No daemons.
install "$root/tests/integration/first_use.sh" "$system"
mkdir "$system/var/cache/ccache"
inside 'apt-get -qq update; useradd --create-home ann; useradd --create-home bob'

echo '== From the .deb'
"$root/scripts/package.sh" "$@"
cp "$MAITRE_BUILD_DIR"/maitre_*.deb "$system/tmp"
inside 'apt-get -qq install --no-install-recommends /tmp/maitre_*.deb python3-{grpcio,protobuf} >/dev/null'
as ann '/first_use.sh python3'
echo "== As the service's user with a container's flags, and then a purge"
# shellcheck disable=SC2016 # The inner shell expands this.
as maitre 'XDG_DATA_HOME=/var/lib MAITRE_TOKEN=$(maitre-server --tokens tokens --add-token me admin) \
  /first_use.sh python3 --tokens tokens --listen 0.0.0.0:7470 --http 0.0.0.0:7471 --allow-remote'
inside 'apt-get -qq purge maitre | grep /var/lib/maitre
  test -e /var/lib/maitre/postgres -a ! -e /usr/bin/maitre
  apt-get -qq purge --autoremove python3-{grpcio,protobuf} >/dev/null'

echo '== From a clone'
git clone --quiet --bare "$root" "$system/maitre.git"
inside "apt-get -qq install --no-install-recommends git >/dev/null
  git clone --quiet file:///maitre.git /checkout
  /checkout/scripts/build.sh ${*@Q} >/dev/null
  cmake --install /checkout/build >/dev/null
  rm -rf /checkout /maitre.git"
as bob 'PYTHONPATH=/usr/local/lib/python3/dist-packages /first_use.sh python3'
echo 'Both routes work.'
