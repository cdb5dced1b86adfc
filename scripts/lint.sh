#!/usr/bin/env bash
# Checks format and lints every language in the tree, and reports all that fail.
# Run scripts/test.sh first, as clang-tidy reads its build. buf, clang-tidy, mypy and ruff must be
# on PATH; .ci/run installs them. The dashboard needs `npm ci --prefix clients/dashboard`.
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

# clang-tidy 22 skips the libraries' headers, and so takes two fifths less time than version 16.
tidy() {
  printf '%s\0' "$@" |
    xargs -0 -n 1 -P "$(job_count)" clang-tidy -p "$MAITRE_BUILD_DIR" --quiet 2>&1 |
    sed -E '/^[0-9]+ warnings? generated/d'
}

check '*.h' '*.c' '*.cc' -- clang-format --dry-run --Werror
check '*.sh' .ci/run packaging/maitre-sync -- shellcheck --external-sources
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
