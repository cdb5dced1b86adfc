#!/usr/bin/env bash
# Installs what is missing, and builds the programs into build/bin.
# Usage: scripts/build.sh [--tests] [CMAKE_OPTION...]
# MAITRE_BUILD_DIR names another build folder, and MAITRE_JOBS the number of compilers.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == --tests ]]; then
  shift
  tests=ON
  "$root/scripts/install-deps.sh" --tests
else
  tests=OFF
  "$root/scripts/install-deps.sh"
fi

# A folder that is already configured keeps its generator.
CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$MAITRE_BUILD_DIR" --log-level=WARNING \
  -DMAITRE_TESTS=$tests "$@"
cmake --build "$MAITRE_BUILD_DIR" --parallel "$(job_count)"
