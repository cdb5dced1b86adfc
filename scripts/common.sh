# shellcheck shell=bash
# What the scripts share: `root`, the source folder; MAITRE_BUILD_DIR; and `job_count`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
MAITRE_BUILD_DIR=$(realpath --canonicalize-missing "${MAITRE_BUILD_DIR:-$root/build}")
export MAITRE_BUILD_DIR

# Prints how many compilers can run at once: one for each core, if each can have 1.5 GB.
job_count() {
  local bytes limit count
  bytes=$(($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) * 1024))
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
  count=$((bytes / 1500000000))
  if ((count > $(nproc))); then count=$(nproc); fi
  echo "${MAITRE_JOBS:-$((count > 0 ? count : 1))}"
}
