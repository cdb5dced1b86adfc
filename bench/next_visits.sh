#!/usr/bin/env bash
# Builds Maitre, installs recommender libraries from PyPI, and compares them on the split by time.
# Usage: bench/next_visits.sh DATA_DIR REFERENCE_DIR [--libraries FILE]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

peers=${XDG_CACHE_HOME:-$HOME/.cache}/maitre/recommenders
if [[ ! -e $peers/installed ]]; then
  python3 -m venv "$peers"
  # RecTools' PureSVD fails on a newer SciPy with the NumPy that RecTools needs.
  "$peers/bin/pip" install --quiet implicit==0.7.3 'rectools[lightfm]==0.19.0' scikit-learn 'scipy<1.15'
  touch "$peers/installed"
fi
"$root/scripts/build.sh" >&2
exec "$peers/bin/python" "$root/bench/next_visits.py" "$@"
