#!/usr/bin/env bash
# Installs what is missing, builds, and runs the unit and integration tests.
# Usage: scripts/test.sh [CMAKE_OPTION...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/build.sh" --tests "$@"
ctest --test-dir "$MAITRE_BUILD_DIR" --parallel "$(job_count)" --output-on-failure
cd "$root"
/usr/bin/python3 -m pytest tests/integration # The Python that Debian's pytest belongs to.
