#!/usr/bin/env bash
# Builds Maitre, installs its peers from conda-forge with micromamba, and prints the speed table.
# Usage: bench/speed.sh DATA_DIR REFERENCE_DIR [--only GROUP...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

peers=${XDG_CACHE_HOME:-$HOME/.cache}/maitre/peers
if [[ ! -d $peers ]]; then
  micromamba create --yes --quiet --prefix "$peers" --channel conda-forge \
    python=3.12 gensim grpcio grpcio-tools nltk pandas py-xgboost-cpu scikit-learn >&2
fi
"$root/scripts/build.sh" --tests >&2
exec "$peers/bin/python" "$root/bench/speed.py" "$@"
