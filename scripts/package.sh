#!/usr/bin/env bash
# Installs what is missing, builds, and makes build/maitre_VERSION_ARCHITECTURE.deb.
# Usage: scripts/package.sh [CMAKE_OPTION...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install-deps.sh" --package
"$root/scripts/build.sh" "$@"
cd "$MAITRE_BUILD_DIR"
umask 022
cpack
