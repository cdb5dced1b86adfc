#!/usr/bin/env bash
# Checks format and lints every language in the tree, and reports all that fail.
# Run scripts/test.sh first, as clang-tidy reads its build. buf and ruff must be on PATH, and mypy
# too if there is Python outside tests/. The dashboard needs `npm ci --prefix clients/dashboard`.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"
scripts/install-deps.sh --lint

failed=()

# check PATHSPEC... -- COMMAND...: runs the command on the matching files, if there are any.
# The files in tests/released stay as they were released, so they never match.
check() {
  local patterns=() files
  while [[ $1 != -- ]]; do patterns+=("$1") && shift; done
  shift
  mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "${patterns[@]}" \
    ':!tests/released')
  ((${#files[@]} > 0)) || return 0
  echo "== $*"
  "$@" "${files[@]}" || failed+=("$*")
}

# Debian 12's default, version 14, cannot parse the standard library's ranges.
tidy() {
  printf '%s\0' "$@" |
    xargs -0 -n 1 -P "$(job_count)" clang-tidy-16 -p "$MAITRE_BUILD_DIR" --quiet 2>&1 |
    sed -E '/^[0-9]+ warnings? generated/d'
}

check '*.h' '*.c' '*.cc' -- clang-format --dry-run --Werror
check '*.sh' .ci/run -- shellcheck --external-sources
check '*.py' -- ruff check --quiet
check '*.py' -- ruff format --check --quiet
check '*.py' ':!tests' ':!clients/python/src' -- mypy --strict
echo '== buf lint'
buf lint protos || failed+=('buf lint')
echo '== buf breaking'
for release in tests/released/*/protos.binpb; do
  buf breaking protos --against "$release" || failed+=("buf breaking, against $release")
done
echo '== the dashboard: tsc and prettier'
npm run --silent --prefix clients/dashboard check || failed+=('the dashboard')
check '*.cc' -- tidy

if ((${#failed[@]} > 0)); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
