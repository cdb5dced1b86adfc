#!/usr/bin/env bash
# Runs the tests of model loading and swapping under ThreadSanitizer. Run scripts/test.sh first.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

ninja -C "$MAITRE_BUILD_DIR" -j "$(job_count)" loaded_models_tsan
# Prebuilt libraries synchronise in ways that the sanitiser cannot see.
TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' \
  "$MAITRE_BUILD_DIR/tests/bin/loaded_models_tsan" --gtest_brief=1
