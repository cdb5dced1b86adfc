#!/usr/bin/env bash
# Tests the Spark job with two executors against two servers. Run scripts/test.sh first. It needs
# Java 17 and micromamba, and fetches about 500 MB the first time, so CI leaves it out.
# Usage: scripts/test-spark.sh [BUSINESS_FILE REVIEW_FILE...]   # Plain JSON Lines.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

spark=${XDG_CACHE_HOME:-$HOME/.cache}/maitre/spark
if [[ ! -x $spark/bin/spark-submit ]]; then
  micromamba create --yes --quiet --prefix "$spark" --channel conda-forge 'pyspark>=4' grpcio protobuf
fi
PYTHONPATH=$root/tests/integration /usr/bin/python3 "$root/tests/spark/check_job.py" "$spark" "$@"
